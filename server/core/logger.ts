import { destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { codeOf, messageOf } from './errors/inspect.ts';

export type { Logger };

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

// Lines are written in batches, not with a system call for each request.
const WRITE_BYTES = 8192;
export const LOG_FLUSH_MS = 500;
const MAX_UNWRITTEN_BYTES = 16 * 1024 * 1024;

/** A date is slow to print, and a batch's requests end within a millisecond or two. */
function isoTimestamps(): () => string {
  let printedAt = 0;
  let text = '';
  return () => {
    const now = Date.now();
    if (now !== printedAt) [printedAt, text] = [now, stdTimeFunctions.isoTime()];
    return text;
  };
}

export function createLogger(level: LogLevel): Logger {
  return pino(
    {
      level,
      timestamp: isoTimestamps(),
      formatters: { level: (label) => ({ level: label }) },
      // Drivers hang whole clients, with their passwords, on errors.
      serializers: {
        err: (error: unknown) => ({
          message: messageOf(error),
          code: codeOf(error),
          stack: error instanceof Error ? error.stack : undefined,
        }),
      },
    },
    destination({
      dest: process.stderr.fd,
      sync: false,
      minLength: WRITE_BYTES,
      periodicFlush: LOG_FLUSH_MS,
      maxLength: MAX_UNWRITTEN_BYTES,
    }),
  );
}
