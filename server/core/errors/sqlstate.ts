import { codeOf } from './inspect.ts';

/** Whether PostgreSQL gave up on a lock, after a timeout or to end a deadlock. */
export function isLockTimeout(error: unknown): boolean {
  const code = codeOf(error);
  return code === '55P03' || code === '40P01';
}

/** Whether a write broke a unique constraint. */
export function isUniqueViolation(error: unknown): boolean {
  return codeOf(error) === '23505';
}

/** Whether a statement was refused only because an earlier one of its transaction had failed. */
export function isInFailedTransaction(error: unknown): boolean {
  return codeOf(error) === '25P02';
}

/**
 * Whether a database error may pass by itself: lost connections (08, 25P03), a demoted primary
 * (25006), serialisation failures (40), exhausted resources (53), and cancelled statements or
 * shutdowns (57).
 */
export function isTransientError(error: unknown): boolean {
  return /^(08...|25P03|25006|40...|53...|57...)$/.test(codeOf(error) ?? '');
}
