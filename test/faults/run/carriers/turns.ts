import type { Actor } from '../actor.ts';

/** A step that all clients share. It does nothing while another is in it, and for `gapMs` after that. */
export function oneAtATime(gapMs: number, step: (actor: Actor) => Promise<unknown>) {
  let freeAt = 0;
  return async (actor: Actor) => {
    if (performance.now() < freeAt) return;
    freeAt = Infinity;
    try {
      await step(actor);
    } finally {
      freeAt = performance.now() + gapMs;
    }
  };
}
