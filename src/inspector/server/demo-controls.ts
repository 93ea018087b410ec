import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { InputError } from '../../base/input-error.ts';
import { isRecord } from '../../base/json.ts';
import type { Runtime } from '../../runtime/root/runtime.ts';
import { sendText } from '../../observe/server/send-text.ts';
import type { DemoScenario } from '../../sim/demo/demo-scenario.ts';

const LONGEST_BODY = 1024;

/** Takes `{"action", "service", "replicas", "zone", "type", "key"}`, with the fields that the action needs. */
export async function runControl(
  request: IncomingMessage,
  response: ServerResponse,
  demo: DemoScenario,
  runtime: Runtime,
): Promise<void> {
  const { 'content-type': type = '', 'content-length': length } = request.headers;
  // No form can send this type, and no other origin's script without asking first.
  if (!/^application\/json\b/i.test(type)) return sendText(response, 415, 'send application/json');
  if (!(Number(length) <= LONGEST_BODY))
    return sendText(response, 413, `send a Content-Length of ${LONGEST_BODY} at most`);
  try {
    const order: unknown = JSON.parse(await text(request).catch(() => ''));
    act(isRecord(order) ? order : {}, demo, runtime);
    sendText(response, 200, 'done');
  } catch (error) {
    if (!(error instanceof InputError || error instanceof SyntaxError)) throw error;
    sendText(response, 400, error.message);
  }
}

function act(order: Record<string, unknown>, demo: DemoScenario, runtime: Runtime): void {
  const field = (name: string): string => {
    const value = order[name];
    if (typeof value !== 'string') throw new InputError(`"${name}" must be a string`);
    return value;
  };
  const actions: Record<string, () => void> = {
    scale: () => demo.scale(field('service'), typeof order.replicas === 'number' ? order.replicas : Number.NaN),
    roll: () => demo.roll(field('service')),
    rollBadly: () => demo.rollBadly(field('service')),
    failZone: () => demo.failZone(field('zone')),
    restoreZone: () => demo.restoreZone(field('zone')),
    tamper: () => demo.tamper(field('service')),
    breakWatch: () => demo.breakWatch(),
    crash() {
      const [type, key] = [field('type'), field('key')];
      const actor = runtime.pools.get(type)?.actors.get(key);
      if (!actor) throw new InputError(`there is no ${type} actor for ${key}`);
      actor.fail(new Error('crashed on purpose, from the demo'));
      demo.narrate(`Crashed the ${type} actor of ${key}: the root restarts it.`);
    },
  };
  const action = Object.hasOwn(actions, field('action')) ? actions[field('action')] : undefined;
  if (!action) throw new InputError(`"action" must be one of ${Object.keys(actions).join(', ')}`);
  action();
}
