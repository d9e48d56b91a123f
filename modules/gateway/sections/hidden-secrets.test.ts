import { expect, it } from 'vitest';
import { PRESETS } from '../presets/presets.ts';
import { hideInDefinition, hideUrl, revealed } from './hidden-secrets.ts';

it.each([
  ['https://example.com', false],
  ['https://example.com:8443/rws/open-api/v1.2/', false],
  ['https://example.com/hook/9f8a7c6d5e4b', true],
  ['https://example.com/AbCdEfGh', true],
  ['https://example.com/123456', true],
  ['https://example.com/api?token=x', true],
  ['not a URL', true],
])('takes %s for a secret: %s', (url, isSecret) => {
  expect(hideUrl(url) !== url).toBe(isSecret);
});

it('hides what is sent under the name of a credential, and gives it back', () => {
  const fetch = { baseUrl: 'https://example.com/T0k3n', reply: { token: 'data.token' } };
  const json = { user: { password: 'plain' }, sign_type: 'MD5', key: '{{secret.key}}' };
  const definition = { auth: { fetch }, common: { json, query: { env: 'PROD' } } };
  const hidden = hideInDefinition(definition, 'CONFIGURED');
  expect(JSON.stringify(hidden)).toBe(
    JSON.stringify(definition).replace(fetch.baseUrl, '(secret)').replace('plain', '(secret)'),
  );
  expect(revealed(hidden)).toEqual(definition);
});

it('hides a BASIC password and a number, and gives the number back as one', () => {
  const auth = { kind: 'BASIC', user: '{{secret.user}}', password: 'plain' };
  const definition = { auth: { ...auth, fetch: { auth } }, common: { json: { pwd: 918273 } } };
  const hidden = hideInDefinition(definition, 'CONFIGURED');
  expect(JSON.stringify(hidden)).not.toMatch(/plain|918273/);
  expect(revealed(hideInDefinition(hidden, 'CONFIGURED'))).toEqual(definition);
});

it('finds no secret in a preset', () => {
  for (const { baseUrl, definition } of PRESETS) {
    const preset = { baseUrl, definition };
    expect(hideInDefinition(preset, 'CONFIGURED')).toStrictEqual(preset);
  }
});
