import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { type ReportFacts, SEVERITIES } from '../matcher.ts';
import { channelsOf, type Plan, planAlert, planReport, type Route } from './plan.ts';

const RUNS = { seed: 4711, numRuns: 400 };
const CHANNELS = ['a', 'b', 'c', 'd', 'default'];
const TENANTS = ['h1', 'h2', '_platform'];
const REASONS = ['TIMEOUT', 'STORAGE_FAILURE'] as const;

const some = <Item>(items: readonly Item[]) => fc.shuffledSubarray([...items], { minLength: 1 });
const orAll = <Item>(items: readonly Item[]) => fc.option(some(items), { freq: 2 });
const anyChannel = fc.constantFrom(...CHANNELS);
const severity = fc.constantFrom(...SEVERITIES);
const step = fc.record({ afterSeconds: fc.integer({ min: 1, max: 3 }), channels: some(CHANNELS) });

const anyRoutes = fc
  .array(
    fc.record({
      tenantIds: orAll(TENANTS),
      severities: orAll(SEVERITIES),
      reasons: orAll(REASONS),
      origins: orAll(['FAILURE', 'MESSAGE', 'ALERT'] as const),
      channels: fc.shuffledSubarray(CHANNELS, { minLength: 1, maxLength: 2 }),
      gatherSeconds: fc.option(fc.integer({ min: 1, max: 3 })),
      escalation: fc.array(step, { maxLength: 2 }),
    }),
    { maxLength: 12, size: 'max' },
  )
  .map((routes): Route[] => routes.map((route, n) => ({ ...route, id: `${n}`, name: `${n}` })));

const anyReport = fc
  .record({
    tenantId: fc.constantFrom('h1', 'h2'),
    severity,
    reason: fc.option(fc.constantFrom(...REASONS)),
  })
  .map((report) => ({ ...report, origin: report.reason ? 'FAILURE' : 'MESSAGE' }));

function matching(routes: Route[], { tenantId, severity, reason, origin }: ReportFacts) {
  const has = (list: unknown[] | null | undefined, value: unknown) => !list || list.includes(value);
  return routes.filter(
    (route) =>
      has(route.tenantIds ?? ['h1', 'h2'], tenantId) &&
      has(route.severities, severity) &&
      has(route.reasons, reason) &&
      has(route.origins, origin),
  );
}

function expectEscalation(plan: Plan, routes: Route[], leftOut: unknown[]) {
  const steps = routes.flatMap(({ escalation }) => escalation);
  const expected = CHANNELS.filter((channel) => !leftOut.includes(channel)).flatMap((channel) => {
    const times = steps.filter((one) => one.channels.includes(channel)).map((s) => s.afterSeconds);
    return times.length > 0 ? `${Math.min(...times)} ${channel}` : [];
  });
  const times = plan.escalation.map(({ afterSeconds }) => afterSeconds);
  expect(times).toEqual(times.toSorted((a, b) => a - b));
  expect(plan.escalation.map((one) => `${one.afterSeconds} ${one.channel}`).sort()).toEqual(
    expected.sort(),
  );
  for (const one of plan.escalation) expect(new Set(one.routes).size).toBe(one.routes.length);
}

it('gives a report each channel of every matching route once, or else the default', async () => {
  const planning = fc.property(anyRoutes, anyReport, some(CHANNELS), (routes, report, summing) => {
    const sendsSummaries = (channel: string) => summing.includes(channel);
    const plan = planReport(report, { routes, defaultChannel: 'default', sendsSummaries });
    const matched = matching(routes, report);
    const routed = [...new Set(matched.flatMap(({ channels }) => channels))];
    expect(channelsOf(plan)).toEqual(routed.length > 0 ? routed : ['default']);
    for (const { channel, routes: choosers, gather } of plan.deliveries) {
      expect(choosers).toEqual(matched.filter(({ channels }) => channels.includes(channel)));
      const waits = choosers.map(({ gatherSeconds }) => gatherSeconds ?? 0);
      const mayWait = waits.length > 0 && sendsSummaries(channel) && report.severity !== 'CRITICAL';
      expect(gather?.seconds ?? 0).toBe(mayWait ? Math.min(...waits) : 0);
      expect(choosers.find(({ id }) => id === gather?.routeId)?.gatherSeconds).toBe(
        gather?.seconds,
      );
    }
    expectEscalation(plan, matched, channelsOf(plan));
  });
  await fc.assert(planning, RUNS);
});

it('gives an alert its own channels, never the one that it is about, and the default if none works', async () => {
  const situation = fc.record({
    routes: anyRoutes,
    severity,
    alertChannel: fc.option(anyChannel, { nil: '', freq: 2 }),
    about: fc.option(anyChannel, { nil: undefined, freq: 2 }),
    broken: fc.subarray(CHANNELS),
  });
  const planning = fc.property(situation, ({ routes, severity, alertChannel, about, broken }) => {
    const alert = { tenantId: '_platform', origin: 'ALERT', severity };
    const isBroken = (channel: string) => broken.includes(channel);
    const routing = { routes, alertChannel, isBroken, defaultChannel: 'default' };
    const plan = planAlert(alert, { ...routing, sendsSummaries: () => true }, about);
    const matched = matching(routes, alert);
    const own = [alertChannel, ...matched.flatMap(({ channels }) => channels)].filter(
      (channel) => channel && channel !== about,
    );
    const expected = new Set(own.every(isBroken) ? [...own, 'default'] : own);
    if (about) expected.delete(about);
    expect(channelsOf(plan)).toEqual([...expected]);
    expect(plan.deliveries.find(({ channel }) => channel === alertChannel)?.gather).toBeUndefined();
    expectEscalation(plan, expected.size > 0 ? matched : [], [...expected, about]);
  });
  await fc.assert(planning, RUNS);
});
