import { NothingDone } from '../errors/fault.ts';
import { codeOf, messageOf } from '../errors/inspect.ts';

const CONNECTION_FAILURE = '08006';

/** It carries an SQLSTATE because the ORM replaces errors but keeps their `code`. */
export class ConnectionLost extends Error {
  readonly code = CONNECTION_FAILURE;

  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
  }
}

/** An operation was given up, with nothing written, because its rows stayed locked. */
export class StayedLocked extends NothingDone {
  constructor() {
    super('Another transaction holds what this needs.');
  }
}

export function isLockTimeout(error: unknown): boolean {
  const code = codeOf(error);
  return code === '55P03' || code === '40P01';
}

export function isUniqueViolation(error: unknown): boolean {
  return codeOf(error) === '23505';
}

/**
 * Lost connections (08, 25P03), a demoted primary (25006), serialisation failures (40), exhausted
 * resources (53), and cancelled statements or shutdowns (57).
 */
export function isPassingFailure(error: unknown): boolean {
  return /^(08...|25P03|25006|40...|53...|57...)$/.test(codeOf(error) ?? '');
}
