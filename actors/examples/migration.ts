import { children, defineActor, defineKind, status } from 'kube-troupe';
import { z } from 'kube-troupe/zod';
import { assign, fromPromise, setup } from 'xstate';

const migrationKind = defineKind({
  apiVersion: 'samples.example.com/v1alpha1',
  kind: 'Migration',
  plural: 'migrations',
  spec: z.object({ database: z.string().min(1), image: z.string().min(1), settleSeconds: z.int().min(0).default(8) }),
  status: z.object({ phase: z.string(), backup: z.string(), observedGeneration: z.int() }),
  rules: [{ rule: 'self == oldSelf', message: 'a Migration runs once: make a new one' }],
  columns: { Phase: '.status.phase' },
});

const jobKind = defineKind<{ spec: object; status?: { conditions?: { type: string; status: string }[] } }>({
  apiVersion: 'batch/v1',
  kind: 'Job',
  plural: 'jobs',
});

/** Asks the service at DATABASE_API, which does the work once for each key, however often it is asked. */
async function ask(task: string, body: object, key: string, signal: AbortSignal): Promise<string> {
  const headers = { 'Content-Type': 'application/json', 'Idempotency-Key': key };
  const response = await fetch(`${process.env.DATABASE_API}/${task}`, {
    method: 'POST',
    headers,
    body: JSON.stringify(body),
    signal,
  });
  if (!response.ok) throw new Error(`${task} was answered with ${response.status}`);
  return response.text();
}

/** Backs a database up, migrates it with a Job, waits, and verifies it. A restart at any point goes on from there. */
export default defineActor({
  name: 'migration',
  subject: migrationKind,
  owns: { jobs: children(jobKind), status: status(migrationKind) },
  durable: true,
  timeoutMs: 3_600_000,
  machine(types) {
    const ours = types<{ backup?: string }>();
    type Context = typeof ours.context;
    const step = (task: string) =>
      fromPromise<string, Context>(({ input: { scope, backup }, self }) => {
        const body = { namespace: scope.namespace, database: scope.subject.spec.database, backup };
        return ask(task, body, scope.idempotencyKey(self), scope.signal);
      });
    const jobIs = ({ scope }: Context, outcome: string): boolean =>
      scope.owned.jobs.some((job) => job.status?.conditions?.some((it) => it.type === outcome && it.status === 'True'));
    const report = (phase: string) => ({ type: 'report', params: { phase } }) as const;

    return setup({
      types: ours,
      actors: { backUp: step('backups'), verify: step('checks') },
      delays: { settled: ({ context }) => context.scope.subject.spec.settleSeconds * 1000 },
      guards: {
        migrated: ({ context }) => jobIs(context, 'Complete'),
        jobFailed: ({ context }) => jobIs(context, 'Failed'),
      },
      actions: {
        report({ context: { scope, backup } }, { phase }: { phase: string }) {
          const { image, database } = scope.subject.spec;
          const pod = { restartPolicy: 'Never', containers: [{ name: 'migrate', image, args: [database] }] };
          const job = { metadata: { name: scope.name }, spec: { backoffLimit: 0, template: { spec: pod } } };
          const conditions = [{ type: 'Ready', status: phase === 'Verified', reason: phase }];
          // Left out, the Job stays as it is, and is not made again once someone has cleared it away.
          scope.publish({ jobs: phase === 'Migrating' ? [job] : undefined, status: { phase, backup, conditions } });
        },
      },
    }).createMachine({
      id: 'migration',
      context: ({ input }) => ({ scope: input }),
      initial: 'backingUp',
      states: {
        backingUp: {
          description: 'A backup that fails is tried again, with back-off and the same key.',
          entry: report('BackingUp'),
          invoke: {
            id: 'backUp',
            src: 'backUp',
            input: ({ context }) => context,
            onDone: { target: 'migrating', actions: assign({ backup: ({ event }) => event.output }) },
          },
        },
        migrating: {
          entry: report('Migrating'),
          on: {
            changed: [
              { guard: 'migrated', target: 'settling' },
              { guard: 'jobFailed', target: 'failed' },
            ],
          },
        },
        settling: { entry: report('Settling'), after: { settled: 'verifying' } },
        verifying: {
          entry: report('Verifying'),
          invoke: {
            id: 'verify',
            src: 'verify',
            input: ({ context }) => context,
            onDone: 'verified',
            onError: 'failed',
          },
        },
        verified: { type: 'final', entry: report('Verified') },
        failed: { description: 'The status names the backup to restore.', type: 'final', entry: report('Failed') },
      },
    });
  },
});
