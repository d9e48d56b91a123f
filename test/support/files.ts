import type { Client, Untyped } from './client.ts';

type Options = Record<string, string | boolean>;

function search(options: Options) {
  return new URLSearchParams(Object.entries(options).map(([name, value]) => [name, String(value)]));
}

/** The status and the JSON of an import. A list is the lines of the file. */
export async function importFile(
  client: Client,
  name: string,
  file: string | string[] | Uint8Array<ArrayBuffer>,
  options: Options = {},
): Promise<Untyped> {
  const response = await fetch(`${client.url}/imports/${name}?${search(options)}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${client.token}` },
    body: Array.isArray(file) ? file.join('\n') : file,
  });
  return { status: response.status, ...((await response.json()) as object) };
}

export async function exportFile(client: Client, name: string, options: Options = {}) {
  const response = await fetch(`${client.url}/exports/${name}?${search(options)}`, {
    headers: { authorization: `Bearer ${client.token}` },
  });
  const text = await response.text();
  return { status: response.status, text, lines: text.trimEnd().split('\r\n') };
}

/** The status and the JSON of a comparison, or the `lines` of its CSV. */
export async function compareFile(
  client: Client,
  name: string,
  file: string | string[] | Uint8Array<ArrayBuffer>,
  options: Options,
): Promise<Untyped> {
  const response = await fetch(`${client.url}/comparisons/${name}?${search(options)}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${client.token}` },
    body: Array.isArray(file) ? file.join('\n') : file,
  });
  const { status, ok } = response;
  if (ok && options.csv) return { status, lines: (await response.text()).trimEnd().split('\r\n') };
  return { status, ...((await response.json()) as object) };
}
