import { type Command, Option } from 'commander';
import { InputError } from '../../base/input-error.ts';

/** How a flag's text becomes a value. */
export interface ValueType<T> {
  /** Stands for the value in the help. */
  readonly placeholder: string;
  /** Completes "give ..." in the error for a bad value. */
  readonly expected: string;
  /** Undefined for a bad value. It may also throw an `InputError` that says more. */
  parse(text: string): T | undefined;
}

/** A flag is declared once, added to any number of commands, and read from the one that runs. */
export interface Flag<T = unknown> {
  addTo(command: Command): void;
  read(command: Command): T;
}

const BOOLEAN_TEXT = /^(?:(1|t|true)|0|f|false)$/i;

/** `name` is as in `--mode` or `-o, --output`. The last value given wins. */
export function flag<T>(name: string, type: ValueType<T>, help: string): Flag<T | undefined>;
/** `fallback` is the default, as a user would type it. */
export function flag<T>(name: string, type: ValueType<T>, help: string, fallback: string): Flag<T>;
export function flag<T>(name: string, type: ValueType<T>, help: string, fallback?: string): Flag<T | undefined> {
  const option = new Option(`${name} <${type.placeholder}>`, help);
  if (fallback !== undefined) option.default(parse(option, type, fallback), fallback);
  return flagOf(option.argParser((text) => parse(option, type, text)));
}

/** May be given many times. Where `separator` is set, each may also be a list. */
export function listFlag<T>(name: string, type: ValueType<T>, help: string, separator?: string): Flag<readonly T[]> {
  const option: Option = new Option(`${name} <${type.placeholder}>`, help).argParser(
    (text, earlier: T[] | undefined) => {
      const parts = separator === undefined ? [text] : text.split(separator).map((part) => part.trim());
      return [...(earlier ?? []), ...parts.map((part) => parse(option, type, part))];
    },
  );
  return flagOf<readonly T[]>(option, []);
}

/** `--name`, `--name=true` or `--name=false`. */
export function booleanFlag(name: string, help: string, fallback = false): Flag<boolean> {
  const type: ValueType<boolean> = {
    placeholder: 'true|false',
    expected: 'true or false',
    parse: (text) => (BOOLEAN_TEXT.test(text) ? BOOLEAN_TEXT.exec(text)?.[1] !== undefined : undefined),
  };
  const option = new Option(`${name} [${type.placeholder}]`, help).default(fallback);
  return flagOf(option.argParser((text) => parse(option, type, text)));
}

export function addFlags(command: Command, flags: Readonly<Record<string, Flag>>): void {
  for (const each of Object.values(flags)) each.addTo(command);
}

export type FlagValues<F> = { readonly [Name in keyof F]: F[Name] extends Flag<infer T> ? T : never };

export function readFlags<F extends Readonly<Record<string, Flag>>>(command: Command, flags: F): FlagValues<F> {
  return Object.fromEntries(Object.entries(flags).map(([name, each]) => [name, each.read(command)])) as FlagValues<F>;
}

/** Spells out each bare boolean flag, so that it does not take the argument after it for its value. */
export function bindBooleans(args: readonly string[], command: Command): string[] {
  const booleans = new Set(
    command.options.filter(({ optional, required }) => optional && !required).map(({ long }) => long),
  );
  return args.map((arg, at) => (booleans.has(arg) && !/^(true|false)$/.test(args[at + 1] ?? '') ? `${arg}=true` : arg));
}

function flagOf<T>(option: Option, absent?: T): Flag<T> {
  return {
    addTo(command) {
      // Several types may share a flag.
      if (!command.options.includes(option)) command.addOption(option);
    },
    read: (command) => command.getOptionValue(option.attributeName()) ?? option.defaultValue ?? absent,
  };
}

function parse<T>(option: Option, type: ValueType<T>, text: string): T {
  const value = type.parse(text);
  if (value === undefined) throw new InputError(`${option.long} cannot be "${text}": give ${type.expected}`);
  return value;
}
