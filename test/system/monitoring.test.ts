import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import type { Untyped } from '../support/client.ts';
import {
  anyDatabase,
  createStore,
  describeOnValkey,
  startInstance,
} from '../support/deployment.ts';
import { ROOT } from '../support/process.ts';

interface Query {
  expr: string;
  /** A legend or annotations, with labels in double braces. */
  text: string;
}

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, one]) => one!);

const alerts: Query[] = read('deploy/alerts.yaml')
  .split('- alert:')
  .slice(1)
  .map((text) => ({ expr: /expr: (.*)/.exec(text)![1]!, text }));
const panels: Query[] = JSON.parse(read('deploy/grafana-dashboard.json'))
  .panels.flatMap(({ targets = [] }: Untyped) => targets)
  .map(({ expr, legendFormat }: Untyped) => ({ expr, text: legendFormat }));
const sources = globSync('{server,modules}/**/!(*.test).ts', { cwd: ROOT }).map(read).join('\n');

function namesIn(expr: string) {
  const bare = expr.replaceAll(/\{.*?\}|\[.*?\]|by \(.*?\)|offset \w+|\w+\(/g, ' ');
  return all(bare, /\b(?!(?:sum|max|or|unless)\b)([a-z]\w*)/g);
}

describeOnValkey('the dashboard and the alert rules', (REDIS_URL) => {
  // Prometheus adds `up`, and `job` and `instance` to every series.
  const exposed = new Map<string, string[]>([['up', []]]);

  beforeAll(async () => {
    await using store = await createStore(anyDatabase());
    await using server = await startInstance({ ...store.env, REDIS_URL });
    const { metrics } = server.application;
    metrics.includeProcess();
    const page = await (await fetch(`${server.url}/metrics`)).text();
    for (const [, name = '', type] of page.matchAll(/^# TYPE (\w+) (\w+)/gm)) {
      // The page shows a label only once something has been counted under it.
      const { labelNames } = metrics.registry.getSingleMetric(name) as Untyped;
      const labels = labelNames.map((one: string) => one.replace(/^job$/, 'exported_job'));
      if (type !== 'histogram') exposed.set(name, labels);
      else {
        exposed.set(`${name}_bucket`, [...labels, 'le']);
        exposed.set(`${name}_sum`, labels).set(`${name}_count`, labels);
      }
    }
  });

  function strangersIn({ expr, text }: Query) {
    const names = namesIn(expr);
    const known = ['job', 'instance', ...names.flatMap((name) => exposed.get(name) ?? [])];
    const grouped = all(expr, /by \((.*?)\)/g).flatMap((list) => list.split(', '));
    const shown = all(text, /\{\{ ?(?:\$labels\.)?(\w+) ?\}\}/g);
    const values = all(expr, /(?<!job|instance)(?:=~?|!~)"([\w|]+)"/g).flatMap((one) =>
      one.split('|'),
    );
    return [
      ...names.filter((name) => !exposed.has(name)),
      ...[...all(expr, /(\w+)(?:=~?|!~)"/g), ...grouped].filter((one) => !known.includes(one)),
      ...shown.filter((one) => !(grouped.length > 0 ? grouped : known).includes(one)),
      ...values.filter(
        (value) => !sources.includes(`'${value}'`) && !sources.includes(`${value}:`),
      ),
    ];
  }

  it('use only names, labels and values that a server exposes', () => {
    expect(Math.min(alerts.length, panels.length)).toBeGreaterThan(10);
    for (const query of [...alerts, ...panels]) {
      expect(namesIn(query.expr), query.expr).not.toEqual([]);
      expect(strangersIn(query), query.expr).toEqual([]);
    }
  });

  it('would catch each kind of mistake', () => {
    const expr = 'sum by (a) (rate(ballast_graphql_errors_total{b="NO_CODE"}[5m])) / ballast_c';
    expect(strangersIn({ expr, text: '{{code}}' })).toEqual([
      'ballast_c',
      'b',
      'a',
      'code',
      'NO_CODE',
    ]);
  });
});
