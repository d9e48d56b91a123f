import { z } from '../../../server/index.ts';
import type { OpenRoute, RouteDocs, RouteReply } from '../../../server/public/http.ts';
import type { Callbacks } from '../callbacks.ts';
import type { Payment } from '../entities.ts';
import { toDecimal } from '../money.ts';
import type { Trade } from './provider.ts';
import { SANDBOX_PATH, type Sandbox } from './sandbox.ts';

const NOT_FOUND: RouteReply = { status: 404, text: 'There is no such pay page.' };
const ENDINGS: Record<Trade['state'], string> = {
  WAITING: '<form method="post"><button>Pay</button></form>',
  PAID: '<p>This payment is paid.</p>',
  CLOSED: '<p>This payment is closed.</p>',
};

const PAGE = { 'text/html': z.string() };

function docsOf(summary: string, replies: RouteDocs['replies']): RouteDocs {
  return {
    summary,
    description:
      "It is the `payUrl` of a sandbox payment, for the payer's browser. No money moves.",
    params: { token: z.string().describe("The payment's signed id.") },
    replies: {
      ...replies,
      404: { description: 'There is no such pay page.', content: { 'text/plain': z.string() } },
    },
  };
}

function escapeHtml(text: string): string {
  return text.replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Browsers apply `form-action` to the redirect too. A host that a policy cannot name gets its scheme. */
function returnSource({ returnUrl }: Payment): string {
  const { origin, protocol, host } = new URL(returnUrl);
  return /^[a-z0-9.-]+(:\d+)?$/.test(host) ? origin : protocol;
}

function page(status: number, payment: Payment, state: Trade['state']): RouteReply {
  return {
    status,
    headers: {
      'content-security-policy': `default-src 'none'; base-uri 'none'; frame-ancestors 'none'; form-action 'self' ${returnSource(payment)}`,
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-store',
    },
    html: `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sandbox payment</title>
<h1>Sandbox payment</h1>
<p>No money is moved.</p>
<p>${escapeHtml(payment.subject)}: <strong>${toDecimal(payment.amount)}</strong></p>
${ENDINGS[state]}
</html>`,
  };
}

export function sandboxRoutes(sandbox: Sandbox, callbacks: Callbacks): OpenRoute[] {
  const route = { path: `${SANDBOX_PATH}/{token}`, access: 'open' } as const;
  return [
    {
      ...route,
      method: 'GET',
      docs: docsOf("Show the sandbox's pay page", {
        200: { description: 'The payment and its state.', content: PAGE },
      }),
      async handle({ params: { token = '' } }) {
        const payment = await sandbox.paymentOf(token);
        return payment ? page(200, payment, (await sandbox.query(payment)).state) : NOT_FOUND;
      },
    },
    {
      ...route,
      method: 'POST',
      docs: docsOf('Pay in the sandbox', {
        303: { description: 'It is paid.', headers: { Location: "The payment's return URL." } },
        409: { description: 'The payment is closed.', content: PAGE },
      }),
      async handle({ params: { token = '' } }) {
        const payment = await sandbox.paymentOf(token);
        if (!payment) return NOT_FOUND;
        await sandbox.end(payment, 'PAID');
        await callbacks.accept(sandbox, token);
        const { state } = await sandbox.query(payment);
        if (state !== 'PAID') return page(409, payment, state);
        return { status: 303, headers: { location: new URL(payment.returnUrl).href }, text: '' };
      },
    },
  ];
}
