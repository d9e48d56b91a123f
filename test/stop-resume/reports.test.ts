import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { describe, it } from 'vitest';
import { errorClassification } from '../../modules/error-classification/index.ts';
import { gateway } from '../../modules/gateway/index.ts';
import { stopResume } from '../../modules/stop-resume/index.ts';
import { mutate } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { switchCard } from '../support/fleet.ts';
import { allPages, createKey, overrideSetting } from '../support/platform-api.ts';
import { STREAMING } from '../support/transports.ts';
import { cardOfHeldCarrier, newCard, readCard, report, secondsAgo } from './reports-api.ts';

const MANUAL = { source: 'MANUAL' } as const;
const NO_SUCH_CARD = { code: '12', message: '该SIM卡信息不存在' };
const ALREADY_ACTIVE = { action: 'RESUME', result: 'REFUSED', message: 'SIM卡已激活请勿重新操作' };

/** A report, its outcome and category, and the state that it gives, if any. */
const ENDINGS: [object, string, string | null, string | null][] = [
  [{ action: 'STOP' }, 'SUCCEEDED', null, 'STOPPED'],
  [{ action: 'RESUME' }, 'SUCCEEDED', null, 'ACTIVE'],
  [ALREADY_ACTIVE, 'ALREADY_DONE', 'ALREADY_IN_TARGET_STATE', 'ACTIVE'],
  [{ result: 'ACCEPTED' }, 'ACCEPTED', null, 'UNKNOWN'],
  [{ result: 'REFUSED', ...NO_SUCH_CARD }, 'FAILED', 'CARD_NOT_FOUND', null],
  [{ result: 'REFUSED' }, 'FAILED', 'BUSINESS', null],
  [{ result: 'NOT_SENT' }, 'FAILED', 'NETWORK', null],
  [{ result: 'NETWORK' }, 'UNKNOWN', 'NETWORK', 'UNKNOWN'],
  [{ result: 'TIMEOUT' }, 'UNKNOWN', 'TIMEOUT', 'UNKNOWN'],
  [{ result: 'UPSTREAM_FAULT' }, 'UNKNOWN', 'UPSTREAM_FAULT', 'UNKNOWN'],
];
const errorOf = ([, outcome, category]: (typeof ENDINGS)[number]) =>
  category && outcome !== 'ALREADY_DONE' ? { category } : null;

function monthsAgo(count: number, ms = 0) {
  const now = new Date();
  return new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - count) + ms).toISOString();
}

describe('reported switches', () => {
  const on = deploy(anyDatabase(), [errorClassification, gateway, stopResume]);
  const stateOf = async (iccid: string) => (await readCard(on.b, iccid)).state;

  describe.concurrent('on their own', () => {
    it('become one record and a state, however often they are sent at once', async ({ expect }) => {
      const { iccid } = await newCard(on.a);
      const facts = {
        reportId: randomUUID(),
        ...MANUAL,
        scene: 'arrears',
        attempt: 2,
        durationMs: 80,
      };
      const finishedAt = secondsAgo(60);
      const input = { ...facts, iccid, finishedAt };
      const answers = await Promise.all([on.a, on.b, on.a, on.b].map((one) => report(one, input)));
      expect(answers.filter(({ duplicated }) => !duplicated)).toHaveLength(1);
      const { record } = answers[0];
      expect(record).toMatchObject({
        ...facts,
        outcome: 'SUCCEEDED',
        switchRequestId: null,
        actor: 'admin-token',
        createdAt: finishedAt,
      });
      expect(await readCard(on.b, iccid)).toEqual({
        state: 'STOPPED',
        switchError: null,
        records: [record],
      });

      await report(on.a, { iccid, action: 'RESUME' });
      const respelled = {
        iccid: iccid.toLowerCase(),
        finishedAt: finishedAt.replace('Z', '+00:00'),
        code: null,
      };
      expect(await report(on.b, { ...input, ...respelled })).toMatchObject({
        applied: true,
        duplicated: true,
        record,
      });
      expect(await stateOf(iccid)).toBe('ACTIVE');
    });

    it('conflict with other content under their id, also at the same moment', async ({
      expect,
    }) => {
      const cards = [await newCard(on.a), await newCard(on.a)];
      const inputs = cards.map(({ iccid }) => ({
        iccid,
        reportId: cards[0]!.iccid,
        finishedAt: secondsAgo(9),
      }));
      const answers = await Promise.all([report(on.a, inputs[0]!), report(on.b, inputs[1]!)]);
      const winner = answers.findIndex(({ applied }) => applied);
      const conflict = {
        __typename: 'ConflictError',
        message: 'This reportId was used for another report: choose a new one.',
      };
      expect(answers[1 - winner]).toEqual(conflict);
      expect(await readCard(on.b, cards[1 - winner]!.iccid)).toMatchObject({
        state: 'ACTIVE',
        records: [],
      });
      for (const other of [
        { action: 'RESUME' },
        { result: 'TIMEOUT' },
        { finishedAt: secondsAgo(1) },
      ])
        expect(await report(on.b, { ...inputs[winner]!, ...other })).toEqual(conflict);
    });

    it('are classified as calls of Ballast are', async ({ expect }) => {
      const { iccid } = await newCard(on.a);
      let expected = 'ACTIVE';
      // All at one time, so that each also wins a tie with the one before.
      const finishedAt = secondsAgo(60);
      for (const ending of ENDINGS) {
        const [input, outcome, errorCategory, state] = ending;
        expect(await report(on.a, { iccid, finishedAt, ...input })).toMatchObject({
          applied: state !== null,
          record: { outcome, errorCategory },
        });
        expected = state ?? expected;
        expect(await readCard(on.b, iccid)).toMatchObject({
          state: expected,
          switchError: errorOf(ending),
        });
      }
    });

    it('leave the same state and last error in whichever order they come', async ({ expect }) => {
      const { carrierId } = await newCard(on.a);
      const histories = fc
        .array(fc.constantFrom(...ENDINGS), { minLength: 3, maxLength: 6 })
        .map((endings) => [...endings.entries()])
        .chain((all) => fc.shuffledSubarray(all, { minLength: all.length }));
      const endsAlike = fc.asyncProperty(histories, fc.boolean(), async (arrivals, atOnce) => {
        const { iccid } = await newCard(on.a, carrierId);
        const sent = [];
        for (const [turn, [input]] of arrivals) {
          const finishedAt = secondsAgo(3600 - 60 * turn);
          sent.push(report(turn % 2 ? on.a : on.b, { iccid, finishedAt, ...input }));
          if (!atOnce) await sent.at(-1);
        }
        await Promise.all(sent);
        const newestFirst = arrivals.toSorted(([a], [b]) => b - a).map(([, ending]) => ending);
        expect(await readCard(on.b, iccid)).toMatchObject({
          state: newestFirst.find(([, , , state]) => state)?.[3] ?? 'ACTIVE',
          switchError: errorOf(newestFirst[0]!),
          records: newestFirst.map(([, outcome]) => ({ outcome })),
        });
      });
      await fc.assert(endsAlike, {
        seed: 2031,
        numRuns: 5,
        endOnFailure: true,
      });
    });
  });

  it('move to the partition of their month, and expire with their ids', async ({ expect }) => {
    const { iccid } = await newCard(on.a);
    const input = { iccid, reportId: randomUUID(), finishedAt: monthsAgo(12) };
    const { record } = await report(on.a, input);
    const { upkeep } = on.servers[0]!.application.serviceOf(stopResume).records;
    const afterUpkeep = (sql: string) =>
      expect.poll(async () => {
        await upkeep.run(undefined as never, new AbortController().signal);
        return on.sql(`${sql} where report_id = $1`, [input.reportId]);
      });
    const home = `stop_resume_record_${monthsAgo(12).slice(0, 7).replace('-', '_')}`;
    await afterUpkeep('select tableoid::regclass::text as home from stop_resume_record').toEqual([
      { home },
    ]);
    expect(await report(on.b, input)).toMatchObject({ duplicated: true, record });

    await overrideSetting([on.a, on.b], 'stop_resume.records.kept_months', 11);
    await afterUpkeep('select from stop_resume_report').toEqual([]);
    expect((await report(on.b, input)).message).toContain(`must not be before ${monthsAgo(11)}`);
    expect(await readCard(on.b, iccid)).toMatchObject({ state: 'STOPPED', records: [] });
  });

  describe.concurrent('among all else that happens to a card', () => {
    it('are refused for bad input, which does not use up their id', async ({ expect }) => {
      const input = { iccid: (await newCard(on.a)).iccid, reportId: randomUUID() };
      for (const [bad, message] of [
        [{ finishedAt: secondsAgo(-60) }, 'finishedAt: must not be in the future'],
        [{ finishedAt: monthsAgo(12, -1) }, 'raise stop_resume.records.kept_months'],
        [{ reportId: '' }, 'reportId: must be one line'],
        [{ attempt: 0 }, 'attempt: must be a whole number from 1'],
        [{ durationMs: -1 }, 'durationMs: must be a whole number from 0'],
        [{ iccid: '8.986E+19' }, 'iccid: must be 18 to 22 letters and digits'],
        [{ iccid: '0'.repeat(20) }, 'There is no card with that ICCID.'],
      ] as const)
        expect((await report(on.a, { ...input, ...bad })).message).toContain(message);
      expect(await report(on.a, input)).toMatchObject({ applied: true, duplicated: false });
    });

    it('keep their order from a clock that is a little ahead', async ({ expect }) => {
      const { iccid } = await newCard(on.a);
      const { record } = await report(on.a, { iccid, finishedAt: secondsAgo(-4) });
      expect(Date.parse(record.createdAt)).toBeLessThan(Date.now() + 100);
      await report(on.b, { iccid, action: 'RESUME', finishedAt: record.createdAt });
      expect(await stateOf(iccid)).toBe('STOPPED');
    });

    it('need SERVICE whatever their source, and are taken for a retired card', async ({
      expect,
    }) => {
      const { iccid } = await newCard(on.a);
      await mutate(on.a, 'cardRetire', { iccid });
      const viewer = await createKey(on.a, 'VIEWER');
      await expect(report(viewer.client, { iccid })).rejects.toMatchObject({ code: 'FORBIDDEN' });
      const service = await createKey(on.a, 'SERVICE');
      expect(await report(service.client, { iccid, ...MANUAL })).toMatchObject({ applied: true });
    });

    it('show a masked last error, and stream only what changed', async ({ expect }) => {
      const { iccid, carrierId } = await newCard(on.a);
      const finishedAt = secondsAgo(50);
      const failure = { iccid, result: 'REFUSED', code: 'E7', message: 'holder 13812345678 owes' };
      using live = STREAMING['graphql-ws'](
        on.b,
        `subscription { cardChanged(iccid: "${iccid}", after: "${(await on.a.data('{ eventCursor }')).eventCursor}") { changed state } }`,
      );
      await report(on.a, { ...failure, finishedAt: secondsAgo(60) });
      await report(on.a, { ...failure, finishedAt });
      expect((await readCard(on.b, iccid)).switchError).toEqual({
        category: 'BUSINESS',
        code: 'E7',
        message: 'holder *** owes',
        at: finishedAt,
      });
      const failing = `filter: { carrierId: "${carrierId}", errorCategory: BUSINESS },`;
      expect(await allPages(on.b, 'cards', failing, 'iccid')).toEqual([{ iccid }]);
      await report(on.a, { iccid });
      const changes = () =>
        live.results
          .map(({ data }) => data.cardChanged)
          .filter(({ changed }) => changed[0] !== 'REGISTRATION');
      await expect.poll(changes).toEqual([
        { changed: ['LAST_ERROR'], state: 'ACTIVE' },
        { changed: ['STATE', 'LAST_ERROR', 'STOP_REASONS'], state: 'STOPPED' },
      ]);
    });

    it('do not overrule a later switch, check or correction', async ({ expect }) => {
      type Held = Awaited<ReturnType<typeof cardOfHeldCarrier>>;
      const resume = (iccid: string) => switchCard(on.a, 'RESUME', { iccid, ...MANUAL });
      const words: Record<string, (card: Held) => Promise<unknown>[]> = {
        switch: ({ iccid, answer }) => [resume(iccid), answer()],
        'needless switch': ({ iccid, answer }) => [
          resume(iccid),
          answer({ code: 1, message: ALREADY_ACTIVE.message }),
        ],
        check: ({ iccid, answer }) => [
          mutate(on.a, 'cardRefresh', { iccid, checks: ['STATUS'] }),
          answer({ data: { state: 'ACTIVE' } }),
        ],
        correction: ({ iccid }) => [mutate(on.a, 'cardUpdate', { iccid, state: 'ACTIVE' })],
      };
      for (const [name, say] of Object.entries(words)) {
        using card = await cardOfHeldCarrier(on.a);
        const { iccid } = card;
        await Promise.all(say(card));
        expect((await report(on.b, { iccid, finishedAt: secondsAgo(30) })).applied, name).toBe(
          false,
        );
        expect(await stateOf(iccid), name).toBe('ACTIVE');
        expect((await report(on.b, { iccid, finishedAt: secondsAgo(-1) })).applied, name).toBe(
          true,
        );
      }
    });

    it('are not undone by a status that was asked for before them', async ({ expect }) => {
      using card = await cardOfHeldCarrier(on.a);
      const refreshed = mutate(on.a, 'cardRefresh', { iccid: card.iccid, checks: ['STATUS'] });
      await card.arrived();
      await report(on.b, { iccid: card.iccid });
      await Promise.all([card.answer({ data: { state: 'ACTIVE' } }), refreshed]);
      expect(await stateOf(card.iccid)).toBe('STOPPED');
    });

    it.for([
      ['succeeds', {}, { state: 'ACTIVE', switchError: null }],
      ['fails', NO_SUCH_CARD, { state: 'STOPPED', switchError: { category: 'CARD_NOT_FOUND' } }],
    ] as const)(
      'stand until a running switch of Ballast %s',
      async ([, reply, end], { expect }) => {
        using card = await cardOfHeldCarrier(on.a);
        const resumed = switchCard(on.a, 'RESUME', { iccid: card.iccid, ...MANUAL });
        await card.arrived();
        await report(on.b, { iccid: card.iccid });
        expect(await stateOf(card.iccid)).toBe('STOPPED');
        await Promise.all([card.answer(reply), resumed]);
        expect(await readCard(on.b, card.iccid)).toMatchObject(end);
      },
    );

    it('call for a recheck when in doubt, and end one that would undo them', async ({ expect }) => {
      using card = await cardOfHeldCarrier(on.a);
      const { iccid } = card;
      const retire = async () => (await mutate(on.a, 'cardRetire', { iccid })).message;
      await report(on.b, { iccid, result: 'TIMEOUT' });
      await Promise.all([switchCard(on.a, 'RESUME', { iccid, ...MANUAL }), card.answer()]);
      await report(on.b, { iccid, action: 'RESUME', finishedAt: secondsAgo(-1) });
      expect(await retire()).toContain('is still to be checked');
      await report(on.b, { iccid, finishedAt: secondsAgo(-2) });
      expect(await retire()).toBeUndefined();
    });
  });
});
