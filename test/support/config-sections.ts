import { expect } from 'vitest';
import { exportText } from '../../server/cli/config/export-text.ts';
import { YamlFile } from '../../server/cli/config/yaml-file.ts';
import { type Project, query } from '../../server/index.ts';
import { pathText } from '../../server/services/configuration/problems.ts';
import type { Exported, Report } from '../../server/services/configuration/report.ts';
import { Shape } from '../../server/services/configuration/shape.ts';
import type { Client, Untyped } from './client.ts';
import { anyDatabase, createStore, startInstance } from './deployment.ts';
import { auditEvents } from './platform-api.ts';

type Sections = Record<string, Untyped>;

export async function configSchema({ url, token }: Client): Promise<Untyped> {
  const headers = { authorization: `Bearer ${token}` };
  return (await fetch(`${url}/configuration/schema`, { headers })).json();
}

/** A new deployment. Its files are written as YAML and read again, as `ballast config` does. */
export async function emptyDeployment(environment: Record<string, string>, project?: Project) {
  const started = new AsyncDisposableStack();
  const { env } = started.use(await createStore(anyDatabase()));
  const { client, application } = started.use(await startInstance(env, project));
  const shape = new Shape(await configSchema(client));

  async function submit(action: string, sections: Sections, prune: boolean, more: object) {
    const { configuration, references } = new YamlFile(exportText(sections, ''), shape);
    const values: Record<string, string> = { ...environment, ...more };
    const secrets = Object.fromEntries(
      references.map(({ variable }) => [variable, values[variable]]),
    );
    const response = await client.post(`/configuration/${action}`, {
      configuration,
      secrets,
      prune,
    });
    const report = (await response.json()) as Report;
    expect(report).toHaveProperty('changes');
    return {
      changes: report.changes.map(({ action: what, section, key }) => `${what} ${section} ${key}`),
      problems: report.problems.map(({ path, message }) => `${pathText(path)}: ${message}`),
    };
  }

  return {
    client,
    sql: (text: string) => query(application.database.fork(), text),
    /** The id of what the mutation made or changed. */
    async mutate(name: string, input: object, type?: string): Promise<string> {
      const inputType = `${name[0]!.toUpperCase()}${name.slice(1)}Input`;
      const isById = /(Delete|Retire)$/.test(name);
      const selection = `... on UserError { message } ${type ? `... on ${type} { id }` : ''}`;
      const { result } = await client.data(
        `mutation ($input: ${isById ? 'IdInput' : inputType}!) { result: ${name}(input: $input) { ${selection} } }`,
        { input },
      );
      expect(result.message).toBeUndefined();
      return result.id;
    },
    async export(): Promise<Sections> {
      const response = await client.post('/configuration/export', {});
      return ((await response.json()) as Exported).configuration;
    },
    diff: (sections: Sections, more = {}) => submit('diff', sections, true, more),
    /** Its changes. It also shows that a second time changes nothing. */
    async apply(sections: Sections, { prune = false, env: more = {} } = {}) {
      const { changes, problems } = await submit('apply', sections, prune, more);
      expect(problems).toEqual([]);
      expect(await submit('apply', sections, prune, more)).toEqual({ changes: [], problems: [] });
      return changes;
    },
    refusals: async (sections: Sections, { prune = false } = {}) =>
      (await submit('apply', sections, prune, {})).problems,
    /** What was written by an action, newest first, without what differs between deployments. */
    async audited(action: string) {
      const isOwn = ['carrierId', 'fingerprint'];
      const text = JSON.stringify(
        (await auditEvents(client, { action })).map(({ before, after }) => ({ before, after })),
        (key, value: unknown) => (isOwn.includes(key) ? Boolean(value) : value),
      );
      return JSON.parse(text) as Untyped[];
    },
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}
export type Configurable = Awaited<ReturnType<typeof emptyDeployment>>;

/** Applies the export of one to the other, and compares the query's answers and the actions' audit. */
export async function expectSameAfterCopy(
  source: Configurable,
  copy: Configurable,
  view: string,
  actions: string[],
): Promise<Sections> {
  const file = await source.export();
  expect(await source.diff(file)).toEqual({ changes: [], problems: [] });
  await copy.apply(file);
  expect(await copy.diff(file)).toEqual({ changes: [], problems: [] });
  expect(await copy.export()).toEqual(file);
  expect(await copy.client.data(view)).toEqual(await source.client.data(view));
  for (const action of actions) {
    const [wanted, written] = [await source.audited(action), await copy.audited(action)];
    expect(wanted).not.toEqual([]);
    expect(written).toEqual(expect.arrayContaining(wanted));
    expect(written).toHaveLength(wanted.length);
  }
  return file;
}
