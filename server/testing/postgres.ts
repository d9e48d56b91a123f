import { randomUUID } from 'node:crypto';
import pg from 'pg';
import type { Untyped } from './client.ts';

/** Runs one statement on a connection of its own. */
export async function sql(url: string, text: string, values?: unknown[]): Promise<Untyped[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

export async function dropDatabase(serverUrl: string, name: string): Promise<void> {
  await sql(serverUrl, `drop database ${name} with (force)`);
}

/** A database on that server: empty, or a copy of another. */
export async function createDatabase(
  serverUrl: string,
  template = 'template1',
): Promise<{ name: string; url: string; drop: () => Promise<void> }> {
  const name = `ballast_${randomUUID().replaceAll('-', '')}`;
  await sql(serverUrl, `create database ${name} template ${template}`);
  const url = new URL(serverUrl);
  url.pathname = name;
  return { name, url: url.href, drop: () => dropDatabase(serverUrl, name) };
}
