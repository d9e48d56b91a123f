import { expect, it } from 'vitest';
import { migrations } from '../../migrations/stop-resume/index.ts';
import { bundledModules } from '../../modules/index.ts';
import { createLogger } from '../../server/core/logger.ts';
import { Migrator } from '../../server/database/migrator.ts';
import { Application } from '../../server/host/application.ts';
import { query, readConfig } from '../../server/index.ts';
import { migrationCipher } from '../../server/services/vault/migration-cipher.ts';
import { createStore, describeOnPostgres } from '../support/deployment.ts';

/** A card's state, its switches as `source action end`, and its reasons and `stoppedFrom` afterwards. */
const CASES: [state: string, switches: string, kinds: string, from: string | null][] = [
  ['STOPPED', 'MANUAL STOP SUCCEEDED', 'MANUAL', 'UNKNOWN'],
  ['STOPPED', 'MANUAL STOP reported', 'MANUAL', 'UNKNOWN'],
  ['STOPPED', 'AUTOMATIC STOP SUCCEEDED', 'REQUEST', 'UNKNOWN'],
  ['STOPPED', 'AUTOMATIC STOP ALREADY_DONE', 'REQUEST', 'STOPPED'],
  ['STOPPED', 'MANUAL STOP SUCCEEDED, AUTOMATIC STOP ALREADY_DONE', 'MANUAL REQUEST', 'UNKNOWN'],
  ['STOPPED', 'MANUAL STOP SUPERSEDED, AUTOMATIC STOP SUCCEEDED', 'MANUAL REQUEST', 'UNKNOWN'],
  ['STOPPED', 'MANUAL STOP SUCCEEDED, AUTOMATIC RESUME FAILED', 'MANUAL', 'UNKNOWN'],
  ['STOPPED', 'MANUAL STOP SUCCEEDED, MANUAL RESUME CANCELLED', 'MANUAL', 'UNKNOWN'],
  ['STOPPED', 'MANUAL STOP SUCCEEDED, AUTOMATIC RESUME QUEUED', 'MANUAL', 'UNKNOWN'],
  ['STOPPED', 'MANUAL STOP SUCCEEDED, MANUAL RESUME QUEUED', '', 'UNKNOWN'],
  ['STOPPED', 'AUTOMATIC STOP SUCCEEDED, AUTOMATIC RESUME QUEUED', '', 'UNKNOWN'],
  [
    'STOPPED',
    'MANUAL STOP SUCCEEDED, AUTOMATIC RESUME reported, AUTOMATIC STOP SUCCEEDED',
    'REQUEST',
    'ACTIVE',
  ],
  ['STOPPED', 'MANUAL STOP SUCCEEDED, AUTOMATIC RESUME SUCCEEDED', '', null],
  ['STOPPED', 'MANUAL STOP FAILED', '', null],
  ['STOPPED', '', '', null],
  ['ACTIVE', 'MANUAL STOP SUCCEEDED', '', null],
  ['ACTIVE', 'MANUAL STOP QUEUED', 'MANUAL', null],
  ['ACTIVE', 'AUTOMATIC RESUME RUNNING, AUTOMATIC STOP QUEUED', 'REQUEST', null],
  ['ACTIVE', 'MANUAL STOP SUPERSEDED, AUTOMATIC RESUME QUEUED', '', null],
  ['UNKNOWN', 'MANUAL STOP UNCONFIRMED', 'MANUAL', 'UNKNOWN'],
];

const SEED = `
  with request as (
    insert into stop_resume_request
      (id, card_id, iccid, carrier_id, source, action, state, actor, scene, created_at, updated_at)
    select gen_random_uuid(), id, iccid, carrier_id, $2, $3, replace($4, 'ALREADY_DONE', 'SUCCEEDED'), 'key:desk', 'stolen', $5, $5
    from stop_resume_card where iccid = $1 and $4 <> 'reported' returning id)
  insert into stop_resume_record
    (id, switch_request_id, report_id, card_id, carrier_id, source, action, outcome, attempt, actor, created_at)
  select gen_random_uuid(), (select id from request), nullif($4, 'ALREADY_DONE'), id, carrier_id, $2, $3,
    replace($4, 'reported', 'SUCCEEDED'), 1, 'key:billing', $5
  from stop_resume_card where iccid = $1 and $4 in ('reported', 'ALREADY_DONE')`;

describeOnPostgres('the upgrade from 0.1.0', () => {
  it('gives reasons to the cards that stops have left stopped, and sends nothing', async () => {
    await using store = await createStore('PostgreSQL', { empty: true });
    const [config, log] = [readConfig(store.env), createLogger('silent')];
    const application = new Application(bundledModules, log, config);
    const { database } = application;
    await database.open(config, application.entities, log);
    await using _ = { [Symbol.asyncDispose]: () => database.store.close() };
    const sql = <Row extends object>(text: string, values?: unknown[]) =>
      query<Row>(database.fork(), text, values);
    const released = migrations.filter(({ name }) => name < '0009');
    const options = { waitMs: 0, log, openCipher: migrationCipher(config) };
    const owners = application.modules.map(({ name, migrations: all = [] }) => ({
      name,
      migrations: name === 'stop-resume' ? released : all,
    }));
    await new Migrator(database, owners, options).up();

    for (const [index, [state, switches]] of CASES.entries()) {
      const iccid = `898600000000000000${10 + index}`;
      await sql(
        `insert into stop_resume_card (id, iccid, carrier_id, state) values (gen_random_uuid(), $1, gen_random_uuid(), $2)`,
        [iccid, state],
      );
      for (const [day, one] of switches.split(', ').filter(Boolean).entries())
        await sql(SEED, [iccid, ...one.split(' '), `2026-03-0${day + 1}T08:00:00.250Z`]);
    }
    const requests = 'select id, state from stop_resume_request order by rank';
    const before = await sql(requests);
    await application.migrator.up();

    const cards = await sql<{ reasons: { kind: string }[]; from: string | null }>(
      'select stop_reasons as reasons, stopped_from as "from" from stop_resume_card order by iccid',
    );
    const found = cards.map(({ reasons, from }, index) => {
      const kinds = reasons.map((reason) => reason.kind).toSorted();
      return [...CASES[index]!.slice(0, 2), kinds.join(' '), from];
    });
    expect(found).toEqual(CASES);
    expect(cards[0]!.reasons).toMatchObject([
      { origin: 'RESELLER', actor: 'key:desk', note: 'stolen', at: '2026-03-01T08:00:00.250Z' },
    ]);
    expect(await sql(requests)).toEqual(before);
    expect(
      await sql(
        `select removed_reasons->0->>'kind' as kind from stop_resume_request where removed_reasons is not null order by rank`,
      ),
    ).toEqual([{ kind: 'MANUAL' }, { kind: 'REQUEST' }]);
  });
});
