import { children, defineActor, defineKind } from 'kube-troupe';
import { assign, setup } from 'xstate';

const configMapKind = defineKind<{ data?: Record<string, string> }>({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
});

/** For each change of a ConfigMap that is labelled with the type's name, one change of context and one action. */
const copier = (name: string, durable: boolean) =>
  defineActor({
    name,
    subject: configMapKind,
    filter: ({ metadata }) => metadata.labels.copier === name,
    owns: { copies: children(configMapKind) },
    durable,
    machine: (types) =>
      setup({
        types: types<{ value?: string }>(),
        guards: { differs: ({ context }) => context.value !== context.scope.subject.data?.value },
        actions: {
          copy: ({ context: { scope, value = '' } }) =>
            scope.publish({ copies: [{ metadata: { name: `${scope.name}-copy` }, data: { value } }] }),
        },
      }).createMachine({
        id: 'copier',
        context: ({ input }) => ({ scope: input }),
        on: {
          changed: {
            guard: 'differs',
            actions: [assign({ value: ({ context }) => context.scope.subject.data?.value }), 'copy'],
          },
        },
      }),
  });

export default [copier('plain', false), copier('durable', true)];
