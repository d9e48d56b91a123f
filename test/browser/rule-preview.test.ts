import { expect, it } from 'vitest';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { classify, createRule } from '../support/classification-api.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('tries a message with its status, and warns before a change that makes a doubt a failure', async () => {
  const [operation, message] = ['STOP_CARD', 'backend stalled'];
  const carrier = await TestCarrier.create(on.a);
  await createRule(on.a, { keyword: 'stalled', category: 'UPSTREAM_FAULT', priority: 10 });
  await createRule(on.a, { keyword: 'backend', category: 'BUSINESS', priority: 20 });
  const { id: permitId } = await carrier.acquire({ operation });
  await mutate(on.a, 'permitReport', { permitId, result: 'REFUSED', message, durationMs: 5 });
  await expect.poll(() => on.sql('select from error_classification_unmatched')).toHaveLength(1);

  const tab = await open(on.a, `page=classification&tab=try&carrier=${carrier.id}`);
  const { page, button, dialog, row } = tab;
  await page.getByLabel('Message', { exact: true }).fill('hold on');
  await page.getByLabel('HTTP status').fill('503');
  await see(page.getByRole('status').filter({ hasText: 'Carrier fault' }));
  await button('Make a rule').click();
  await tab.confirm('Save');
  await tab.told('good', 'Saved the rule “hold on”');
  const { classificationRules } = await on.a.data(
    '{ classificationRules(filter: { keyword: "hold on" }) { nodes { category operations carrierId } } }',
  );
  expect(classificationRules.nodes).toEqual([
    { category: 'UPSTREAM_FAULT', operations: [operation], carrierId: carrier.id },
  ]);

  await tab.tab('Rules');
  const warning = dialog.getByText('A switch that may have landed would count as failed');
  await button('Delete', row('stalled')).click();
  await see(warning);
  await button('Cancel').click();
  await button('Run later', row('stalled')).click();
  await see(warning);
  await tab.checkAccessibility();
  await tab.confirm('Move');
  await tab.told('good', '“backend” now runs before “stalled”');
  expect((await classify(on.a, { operation, message })).category).toBe('BUSINESS');
});
