import type { AnyStateMachine } from 'xstate';
import { nameOf } from './name-of.ts';

type Config = Record<string, unknown>;

/**
 * The machine's definition as JSON that `createMachine` and XState's editors take. Actions, guards and actors appear
 * by name; context, inputs, outputs and parameters, which are code, are left out.
 */
export function toDefinition(machine: AnyStateMachine): Config {
  return state(machine.config as Config);
}

function state(config: Config): Config {
  return convert(config, {
    id: same,
    description: same,
    type: same,
    history: same,
    target: same,
    tags: same,
    meta: same,
    initial: transitions,
    entry: each(action),
    exit: each(action),
    invoke: each(invoke),
    on: values(transitions),
    after: values(transitions),
    always: transitions,
    onDone: transitions,
    states: values((child) => state(child as Config)),
  });
}

function invoke(config: unknown): Config {
  return convert(config as Config, {
    id: same,
    src: (src) => (typeof src === 'string' ? src : 'inline'),
    onDone: transitions,
    onError: transitions,
    onSnapshot: transitions,
  });
}

function transitions(given: unknown): unknown {
  const rules = { description: same, guard: action, target: same, reenter: same, actions: each(action) };
  return each((one) => (typeof one === 'string' ? one : convert((one ?? {}) as Config, rules)))(given);
}

function action(given: unknown): unknown {
  return { type: nameOf(given) };
}

function same(given: unknown): unknown {
  return given;
}

function each(rule: (one: unknown) => unknown): (given: unknown) => unknown {
  return (given) => (Array.isArray(given) ? given.map(rule) : rule(given));
}

function values(rule: (one: unknown) => unknown): (given: unknown) => unknown {
  return (given) => Object.fromEntries(Object.entries(given as Config).map(([key, value]) => [key, rule(value)]));
}

/** Keeps the fields that have a rule. */
function convert(config: Config, rules: Record<string, (given: unknown) => unknown>): Config {
  const present = Object.entries(rules).filter(([key]) => config[key] !== undefined);
  return Object.fromEntries(present.map(([key, rule]) => [key, rule(config[key])]));
}
