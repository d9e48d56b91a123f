import { describe, expect, it } from 'vitest';
import type { Domain } from '../domain.ts';
import type { History } from '../history.ts';
import { check, checksOf } from './checker.ts';

export type Damage<Of = History> = (history: Of) => unknown;

export const change = <Item extends object>(item: Item | undefined, changes: Partial<Item>) =>
  Object.assign(item!, changes);

/**
 * Tests the checks of a domain, or with none the general ones. `damages` has, by guarantee, the
 * changes to a sound history that must break it and no other. `allowed` has changes that break none.
 */
export function describeChecks<Stored, Outside>(
  domain: Domain<Stored, Outside> | undefined,
  soundHistory: () => History<Stored, Outside>,
  damages: Record<string, Record<string, Damage<History<Stored, Outside>>>>,
  allowed: Record<string, Damage<History<Stored, Outside>>> = {},
) {
  const domains = domain ? [domain as Domain] : [];
  const brokenBy = (damage: Damage<History<Stored, Outside>>) => {
    const history = soundHistory();
    damage(history);
    return check(history, domains)
      .filter(({ violations }) => violations.length > 0)
      .map(({ guarantee }) => guarantee);
  };

  describe(`the checker${domain ? ` of ${domain.name}` : ''}`, () => {
    it.each(Object.entries({ 'a sound history': () => {}, ...allowed }))('allows %s', (_, one) => {
      expect(brokenBy(one)).toEqual([]);
    });

    it('has a failing history for each guarantee', () => {
      const guarantees = domain ? Object.keys(domain.checks) : checksOf([]).map(([name]) => name);
      expect(guarantees.filter((name) => Object.keys(damages[name] ?? {}).length === 0)).toEqual(
        [],
      );
    });

    describe.each(Object.entries(damages))('that %s', (guarantee, ofGuarantee) => {
      it.each(Object.entries(ofGuarantee))('fails, alone, for %s', (_, damage) => {
        expect(brokenBy(damage)).toEqual([guarantee]);
      });
    });
  });
}
