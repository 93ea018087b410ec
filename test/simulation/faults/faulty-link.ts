import type { Transport, TransportRequest, TransportResponse } from '../../../src/kube/transport.ts';
import type { Clock } from '../../../src/base/clock.ts';
import type { Versions } from '../history.ts';
import type { World } from '../world.ts';
import { type Call, callOf } from './call.ts';
import { Reply } from './reply.ts';
import type { Fate } from './weather.ts';

export interface LinkOwner {
  readonly name: string;
  readonly clock: Clock;
  /** The request leaves the process. Returns the tag under which the server will see it. */
  sending(call: Call, fate: Fate): number;
  crash(): void;
  stall(): void;
}

const REASONS = { 403: 'Forbidden', 404: 'NotFound', 409: 'Conflict', 410: 'Expired', 422: 'Invalid' };
const versionIn = (text: string) => Number(/"resourceVersion":"(\d+)"/.exec(text)?.[1] ?? 0);

/** The network between one process and the embedded cluster. It also knows what the process has been told. */
export class FaultyLink implements Transport {
  /** The requests under way. */
  readonly open = new Map<Reply, Call>();
  /** By UID, the version in the latest answer to a write that the process has had. */
  readonly written = new Map<string, number>();
  readonly #world: World;
  readonly #owner: LinkOwner;
  readonly #server: Transport;
  /** By the namespace that is watched; empty for all. */
  #told: Record<string, Record<string, number>> = {};
  #closed = false;

  constructor(world: World, owner: LinkOwner) {
    this.#world = world;
    this.#owner = owner;
    this.#server = world.cluster.connect();
  }

  /** Some request other than a watch is unanswered, or a watch has gone silent. */
  get isTroubled(): boolean {
    return [...this.open].some(([reply, { verb }]) => verb !== 'watch' || reply.silent);
  }

  /** For each kind that has been listed in full, the version up to which every change has been delivered. */
  toldIn(namespace: string): Versions {
    return { ...this.#told[''], ...this.#told[namespace] };
  }

  send(request: TransportRequest): Promise<TransportResponse> {
    if (this.#closed) return new Promise(() => {});
    const { clock, weather, kinds, settings } = this.#world;
    const call = callOf(request, kinds);
    const fate = weather.fateOf(call, this.#owner.name);
    const tag = this.#owner.sending(call, fate);
    const watch = call.verb === 'watch' ? new AbortController() : undefined;
    const reply = new Reply(clock, this.#owner.clock, () => {
      this.open.delete(reply);
      watch?.abort(null);
    });
    this.open.set(reply, call);
    request.signal?.addEventListener('abort', () => reply.abort(request.signal.reason));

    if (fate.stall) this.#owner.stall();
    if (fate.crash === 'before') this.#owner.crash();
    else if (fate.refuse) refuse(reply, fate.refuse, fate.thereMs, fate.byWebhook);
    else if (fate.lost && fate.instead === 'reset') reply.reset(fate.thereMs);
    else if (!fate.lost) {
      if (fate.late) reply.reset(0);
      const paged = asksVersion(request)
        ? request.path
        : request.path.replace(/limit=\d+/, `limit=${settings.pageSize}`);
      const path = `${paged}${paged.includes('?') ? '&' : '?'}tag=${tag}`;
      // A write that has left arrives, whatever becomes of its sender.
      const forward = () => {
        if (call.writes || !reply.over)
          void this.#relay({ ...request, path, signal: watch?.signal }, call, fate, reply, !asksVersion(request));
      };
      this.#world.writesUnderWay += Number(call.writes);
      if (fate.thereMs) clock.setTimeout(forward, fate.thereMs);
      else forward();
    }
    return reply.response;
  }

  /** The process is gone, and hears nothing of it. */
  close(): void {
    this.#closed = true;
    for (const reply of this.open.keys()) reply.vanish();
  }

  async #relay(request: TransportRequest, call: Call, fate: Fate, reply: Reply, fillsCache: boolean): Promise<void> {
    const { verb, kind, namespace, writes } = call;
    const tell = (version: number) => {
      const told = (this.#told[namespace] ??= {});
      told[kind] = Math.max(version, told[kind] ?? 0);
    };
    try {
      const response = await this.#server.send(request);
      this.#world.writesUnderWay -= Number(writes);
      if (fate.crash === 'after') this.#owner.crash();
      if (verb === 'watch' && response.status === 200) {
        reply.head(200, fate.backMs);
        await response.read((chunk) => {
          for (const line of String(chunk).split(/(?<=\n)/)) {
            reply.chunk(line, this.#world.weather.eventDelayMs(kind, this.#owner.name), () => tell(versionIn(line)));
          }
        });
        return reply.end();
      }
      let body = '';
      await response.read((chunk) => (body += chunk));
      if (fate.late || fate.instead === 'silence') return;
      if (fate.instead === 'reset') return reply.reset(fate.backMs);
      if (fate.instead === 504) return refuse(reply, 504, fate.backMs);
      reply.head(response.status, fate.backMs);
      reply.chunk(fate.instead === 'half' ? body.slice(0, body.length / 2) : body, 0);
      const completes = verb === 'list' && fillsCache && response.status === 200 && !body.includes('"continue"');
      const stored = writes && verb !== 'delete' && response.status < 300;
      if (fate.instead === 'half') reply.reset(0);
      else if (stored) reply.end(() => this.written.set(JSON.parse(body).metadata.uid, versionIn(body)));
      else reply.end(completes ? () => tell(versionIn(body)) : undefined);
    } catch {
      reply.reset(0);
    }
  }
}

/** Such a list only reads the server's version, and brings no cache forward. */
function asksVersion({ path }: TransportRequest): boolean {
  return /[?&]limit=1(&|$)/.test(path);
}

function refuse(reply: Reply, code: number, delayMs: number, byWebhook = false): void {
  const message = byWebhook ? 'admission webhook "guard.example" denied the request' : 'an injected fault';
  const status = { kind: 'Status', status: 'Failure', code, reason: REASONS[code], message };
  reply.head(code, delayMs, code === 429 ? { 'retry-after': byWebhook ? '600' : '2' } : {});
  reply.chunk(JSON.stringify(status), 0);
  reply.end();
}
