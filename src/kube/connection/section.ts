import { dirname, resolve } from 'node:path';
import { InputError } from '../../base/input-error.ts';

/** A mapping in a kubeconfig, read with its types checked. Messages name the field and never quote its value. */
export class Section {
  readonly raw: Readonly<Record<string, unknown>>;
  /** The kubeconfig's path. */
  readonly source: string;
  readonly #path: string;

  constructor(value: unknown, file: string, path = '') {
    this.source = file;
    this.#path = path;
    this.raw = (value ?? {}) as Record<string, unknown>;
    if (typeof this.raw !== 'object' || Array.isArray(this.raw)) throw this.invalid('', 'must be a mapping');
  }

  /** An empty string counts as absent. */
  text(key: string): string | undefined {
    const value = this.raw[key] ?? '';
    if (typeof value !== 'string') throw this.invalid(key, 'must be a string');
    return value || undefined;
  }

  /** kubectl reads YAML 1.1, in which `yes` and `on` are true. */
  flag(key: string): boolean {
    const value = this.raw[key] ?? false;
    if (typeof value === 'boolean') return value;
    if (typeof value === 'string' && /^(y|yes|on|true)$/i.test(value)) return true;
    if (typeof value === 'string' && /^(n|no|off|false|)$/i.test(value)) return false;
    throw this.invalid(key, 'must be true or false');
  }

  texts(key: string): string[] {
    const values = this.#list(key);
    if (!values.every((value) => typeof value === 'string')) throw this.invalid(key, 'must hold only strings');
    return values;
  }

  /** Relative to the kubeconfig that names it. */
  file(key: string): string | undefined {
    const file = this.text(key);
    return file && resolve(dirname(this.source), file);
  }

  section(key: string): Section {
    return new Section(this.raw[key], this.source, this.#pathOf(key));
  }

  sections(key: string): Section[] {
    return this.#list(key).map((value, index) => new Section(value, this.source, `${this.#pathOf(key)}[${index}]`));
  }

  invalid(key: string, problem: string): InputError {
    const field = this.#pathOf(key) || 'the top level';
    return new InputError(`kubeconfig ${JSON.stringify(this.source)}: ${field} ${problem}; correct the file`);
  }

  #list(key: string): unknown[] {
    const value = this.raw[key] ?? [];
    if (!Array.isArray(value)) throw this.invalid(key, 'must be a list');
    return value;
  }

  #pathOf(key: string): string {
    return [this.#path, key].filter(Boolean).join('.');
  }
}
