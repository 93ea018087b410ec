import type { Resource } from '../kind.ts';
import { apiGroupOf } from '../resource-name.ts';

export interface StatusCause {
  readonly reason: string;
  readonly message: string;
  readonly field?: string;
}

export interface StatusDetails {
  readonly name?: string;
  readonly group?: string;
  readonly kind?: string;
  readonly uid?: string;
  readonly causes?: readonly StatusCause[];
}

/** A refusal by the embedded cluster. As JSON, it is the Status that a real API server sends. */
export class StatusError extends Error {
  override readonly name = 'StatusError';
  readonly code: number;
  readonly reason: string | undefined;
  readonly details: StatusDetails | undefined;

  constructor(code: number, reason: string | undefined, message: string, details?: StatusDetails) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.details = details;
  }

  toJSON(): object {
    const { message, reason, details, code } = this;
    return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason, details, code };
  }

  static badRequest(message: string): StatusError {
    return new StatusError(400, 'BadRequest', message);
  }

  static forbidden(resource: Resource, name: string, why: string, causes?: StatusCause[]): StatusError {
    const message = `${mention(resource, name)} is forbidden: ${why}`;
    return new StatusError(403, 'Forbidden', message, { ...detailsOf(resource, name), causes });
  }

  static notFound(resource: Resource, name: string): StatusError {
    return new StatusError(404, 'NotFound', `${mention(resource, name)} not found`, detailsOf(resource, name));
  }

  static alreadyExists(resource: Resource, name: string): StatusError {
    const message = `${mention(resource, name)} already exists`;
    return new StatusError(409, 'AlreadyExists', message, detailsOf(resource, name));
  }

  static conflict(resource: Resource, name: string, why: string): StatusError {
    const message = `Operation cannot be fulfilled on ${mention(resource, name)}: ${why}`;
    return new StatusError(409, 'Conflict', message, detailsOf(resource, name));
  }

  static expired(version: number, oldest: number): StatusError {
    return new StatusError(410, 'Expired', `too old resource version: ${version} (${oldest})`);
  }

  static invalid(resource: Resource, name: string, causes: readonly StatusCause[]): StatusError {
    const problems = causes.map(({ field, message }) => `${field}: ${message}`).join(', ');
    const message = `${mention(resource, name, resource.kind)} is invalid: ${causes.length > 1 ? `[${problems}]` : problems}`;
    return new StatusError(422, 'Invalid', message, { ...detailsOf(resource, name), kind: resource.kind, causes });
  }
}

/** How a Status names an object. */
export function detailsOf(resource: Resource, name: string): StatusDetails {
  return { name, group: apiGroupOf(resource) || undefined, kind: resource.plural };
}

function mention(resource: Resource, name: string, noun = resource.plural): string {
  const { group } = detailsOf(resource, name);
  return `${noun}${group ? `.${group}` : ''} ${JSON.stringify(name)}`;
}
