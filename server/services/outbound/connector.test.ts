import dns from 'node:dns';
import { syncBuiltinESMExports } from 'node:module';
import { expect, it, onTestFinished, vi } from 'vitest';
import { guardedLookup } from './connector.ts';

type Answer = (error: Error | null, found: dns.LookupAddress[]) => void;

it('asks once for a name while its lookup is under way, and judges the answer for each caller', async () => {
  const asked: { name: string; answer: Answer }[] = [];
  const nameServer = (name: string, _: unknown, answer: Answer) => asked.push({ name, answer });
  // The stand-in has only the overload that is used.
  const spy = vi.spyOn(dns, 'lookup').mockImplementation(nameServer as never);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  const outcomeOf = (name: string) =>
    new Promise((resolve) => {
      guardedLookup('https:', [])(name, {}, (error) => resolve(error?.message));
    });

  const slow = [outcomeOf('slow.test'), outcomeOf('slow.test')];
  const other = outcomeOf('other.test');
  expect(asked.map(({ name }) => name)).toEqual(['slow.test', 'other.test']);
  asked[1]!.answer(new Error('no such name'), []);
  expect(await other).toBe('DNS');
  asked[0]!.answer(null, [{ address: '127.0.0.1', family: 4 }]);
  expect(await Promise.all(slow)).toEqual(['ADDRESS_REFUSED', 'ADDRESS_REFUSED']);
  void outcomeOf('slow.test');
  expect(asked).toHaveLength(3);
});
