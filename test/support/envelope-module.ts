import { z } from 'zod';
import { gateway, type ProtocolStrategy } from '../../modules/gateway/index.ts';
import { defineModule, parse } from '../../server/index.ts';

/** Lines of text in both directions, which no definition could describe. */
const envelope: ProtocolStrategy = {
  mark: 'ENVELOPE',
  description: 'Lines of text, with the password in hex.',
  open(definition) {
    const { station } = parse(z.strictObject({ station: z.string() }), definition);
    return {
      request({ baseUrl, operation, parameters, secrets, requestNumber, isPreview }) {
        const password = secrets.get('password') ?? '';
        if (operation === 'BROKEN') throw new Error(`No way to sign with ${password}.`);
        const key = isPreview ? password : Buffer.from(password).toString('hex');
        const body = [station, key, requestNumber, operation, JSON.stringify(parameters.iccid)];
        return { method: 'PUT', url: baseUrl, headers: {}, body: body.join('\n'), secrets: [key] };
      },
      read({ body }) {
        const [, verdict, text = ''] = /^(OK|NO) (.*)$/.exec(body) ?? [];
        if (!verdict) throw new Error('It begins with neither OK nor NO.');
        return { succeeded: verdict === 'OK', code: verdict, message: text, data: { state: text } };
      },
    };
  },
};

/** A module from outside: it uses only what the host and the gateway export. */
export const envelopes = defineModule({
  name: 'envelopes',
  requires: { gateway },
  create: ({ deps }) => deps.gateway.protocols.register(envelope),
});
