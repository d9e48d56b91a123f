import { getEventListeners } from 'node:events';
import { pino } from 'pino';
import { describe, expect, it, onTestFinished } from 'vitest';
import { RUSH_GUARD_MS, type Ticket } from './lane.ts';
import { Limiter } from './limiter.ts';
import { type Claim, PRIORITY, type WindowStore } from './store.ts';

const HOLD_MS = 1075;

function claimsOn(...keys: string[]): Claim[] {
  const rest = { limit: 1, normalLimit: 1, enforced: true, holdMs: HOLD_MS, paceMs: 1 };
  return keys.map((key) => ({ key, priority: PRIORITY.NORMAL, ...rest }));
}

/** A limiter on a store whose windows have the free slots that a test gives them, one a round. */
async function startLimiter() {
  const free: Record<string, number> = {};
  const store: WindowStore = {
    open: async () => {},
    async decide({ asks }) {
      const used = new Set<string>();
      const decisions = asks.map(({ claims, count }) => {
        const hasRoom = claims.every(({ key }) => (free[key] ?? 0) > 0 && !used.has(key));
        const granted = hasRoom && count > 0 ? 1 : 0;
        for (const { key } of granted ? claims : []) {
          free[key] = (free[key] ?? 0) - 1;
          used.add(key);
        }
        return { granted, withinLimits: granted, retryAfterMs: granted < count ? 1 : 0 };
      });
      return { now: 0, decisions };
    },
  };
  const limiter = new Limiter(store, pino({ level: 'silent' }));
  await limiter.start();
  onTestFinished(() => limiter.stop());
  const served: string[] = [];
  async function take(name: string, claims: () => Claim[], rest?: Partial<Ticket>) {
    const verdict = await limiter.take({
      claims,
      isVoid: () => false,
      standing: 'ordinary',
      deadline: Infinity,
      signal: undefined,
      ...rest,
    });
    served.push(name);
    return verdict;
  }
  return { free, served, take };
}

describe("an instance's waiters", () => {
  it('take turns by carrier at a saturated global group', async () => {
    const { free, served, take } = await startLimiter();
    const waiters = 'aaaaaabb'.split('').map((name) => take(name, () => claimsOn(name, 'global')));
    Object.assign(free, { a: 9, b: 9, global: 9 });
    await Promise.all(waiters);
    expect(served.join('')).toBe('ababaaaa');
  });

  it("follow their operation to another group, though the first one's stays", async () => {
    const { free, served, take } = await startLimiter();
    let group = 'full';
    void take('staying', () => claimsOn('full'));
    const moving = take('moving', () => claimsOn(group));
    group = 'other';
    free.other = 1;
    await moving;
    expect(served).toEqual(['moving']);
  });

  it('keep their order when their limit changes', async () => {
    const { free, served, take } = await startLimiter();
    let limit = 1;
    const claims = () => claimsOn('group').map((claim) => ({ ...claim, limit }));
    const early = take('early', claims);
    limit = 2;
    free.group = 2;
    await Promise.all([early, take('late', claims)]);
    expect(served).toEqual(['early', 'late']);
  });

  it('leave no listener on a signal that outlives them', async () => {
    const { free, take } = await startLimiter();
    const { signal } = new AbortController();
    free.group = 3;
    await Promise.all(
      ['a', 'b', 'c'].map((name) => take(name, () => claimsOn('group'), { signal })),
    );
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  it('hold the slots of a first rush longer, unless they could not have waited', async () => {
    const { free, take } = await startLimiter();
    Object.assign(free, { rushed: 2, hasty: 1 });
    const verdicts = await Promise.all([
      take('first', () => claimsOn('rushed')),
      take('waiter', () => claimsOn('rushed')),
      take('hasty', () => claimsOn('hasty'), { deadline: 0 }),
    ]);
    expect(verdicts).toMatchObject(
      [HOLD_MS + RUSH_GUARD_MS, HOLD_MS, HOLD_MS].map((expiresAt) => ({ slots: [{ expiresAt }] })),
    );
  });
});
