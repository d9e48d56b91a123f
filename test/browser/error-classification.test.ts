import { expect, it } from 'vitest';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { classify } from '../support/classification-api.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

async function rules(keyword = '') {
  const { classificationRules } = await on.b.data(
    `{ classificationRules(filter: { keyword: "${keyword}" }) { nodes { keyword category carrierId operations enabled } } }`,
  );
  return classificationRules.nodes;
}

it('leads from the overview to a message, makes its rule, and tries, orders and deletes that', async () => {
  const message = 'The plan has lapsed';
  const carrier = await TestCarrier.create(on.a, { name: 'East Mobile' });
  const { id: permitId } = await carrier.acquire();
  await mutate(on.a, 'permitReport', {
    permitId,
    result: 'REFUSED',
    code: '7',
    message,
    durationMs: 5,
  });
  const tab = await open(on.a, '', { expects: /status of 400/ });
  const { page, row, button, dialog } = tab;
  await see(page.getByText(`1 × ${message}`));
  await tab.link('Unmatched messages').click();
  await button('Make a rule', row(/lapsed.*East Mobile/)).click();
  await tab.fill({ Match: 'Regular expression', Keyword: '(lapsed' });
  await button('Save').click();
  expect(await tab.errorAt('Keyword')).toMatch(/^Keyword must be an RE2 .*missing closing \)/);
  await tab.fill({
    Match: 'Contains',
    Keyword: 'already exists',
    Category: 'Already in that state',
  });
  await button('Save').click();
  expect(await tab.errorAt('Category')).toContain('cannot count as “Already in that state”');
  await tab.fill({ Keyword: 'has lapsed', Category: 'Card not found' });
  await see(dialog.getByRole('row').filter({ hasText: /lapsed.*Business.*Card not found/ }));
  await tab.checkAccessibility();
  await tab.confirm('Save');
  await tab.told('good', 'Saved the rule “has lapsed”');
  await gone(row(message));
  expect(await rules('lapsed')).toMatchObject([
    { category: 'CARD_NOT_FOUND', carrierId: carrier.id, operations: ['QUERY_STATUS'] },
  ]);

  await tab.tab('Try a message');
  await page.getByLabel('Message', { exact: true }).fill(message);
  await see(page.getByText('None matches.'));
  await page.getByLabel('Carrier').selectOption({ label: 'East Mobile' });
  await page.getByLabel('Operation').selectOption('QUERY_STATUS');
  await tab.link('Contains “has lapsed”').click();
  await button('Run earlier', tab.drawer).click();
  await tab.told('idle', 'It runs first already');
  await button('Run later', tab.drawer).dblclick();
  await tab.told('good', 'now runs before “has lapsed”');
  expect((await rules())[1].keyword).toBe('has lapsed');
  await button('Edit', tab.drawer).click();
  await dialog.getByLabel('On', { exact: true }).uncheck();
  await tab.confirm('Save');
  await tab.told('good', 'It is off');
  const failure = { operation: 'QUERY_STATUS', message, carrierId: carrier.id };
  await expect.poll(async () => (await classify(on.b, failure)).rule).toBeNull();

  await button('Close', tab.drawer).click();
  await page.getByLabel('State').selectOption({ label: 'Off' });
  await see(page.getByText('1 in all', { exact: true }));
  await tab.checkAccessibility();
  await button('Delete', row('has lapsed')).click();
  await tab.confirm('Delete');
  await tab.told('good', 'Deleted the rule');
  expect(await rules('lapsed')).toEqual([]);
  await tab.visit('page=administration&tab=audit');
  await see(row(/Classification rule deleted.*Contains “has lapsed”/));
});

it('takes a carrier as text where no module offers any', async () => {
  const { apiKeyCreate } = await on.a.data(`mutation {
    apiKeyCreate(input: { name: "rules", role: ADMIN, modules: ["error-classification"] }) {
      ... on ApiKeyCreated { token } } }`);
  const tab = await open(on.a.as(apiKeyCreate.token), 'page=classification');
  await tab.button('Add a rule').click();
  const { id } = await TestCarrier.create(on.a);
  const field = tab.dialog.getByRole('textbox', { name: 'Carrier' });
  await field.fill('elsewhere-7');
  await tab.fill({ Keyword: 'no credit' });
  await tab.button('Save').click();
  expect(await tab.errorAt('Carrier')).toContain('must be one that exists');
  await field.fill(id);
  await tab.confirm('Save');
  await see(tab.row('no credit'));
  expect(await rules('no credit')).toMatchObject([{ carrierId: id }]);
});

it('moves a rule one place, though the move is repeated after a lost reply', async () => {
  const keywords = async () => (await rules()).map(({ keyword }) => keyword);
  // With room between them, one mutation makes the whole move.
  for (const priority of [10, 20, 30]) {
    const rule = {
      keyword: `rank ${priority}`,
      matchKind: 'CONTAINS',
      category: 'BUSINESS',
      priority,
    };
    expect(await mutate(on.a, 'classificationRuleCreate', rule)).toEqual({
      __typename: 'ClassificationRule',
    });
  }
  const [first, second, third, ...rest] = await keywords();
  const tab = await open(on.a, 'page=classification&tab=rules', { expects: /ERR_FAILED/ });
  const { page, button } = tab;
  const rowAt = (place: number) => page.locator('tbody tr').nth(place);
  await page.route('**/graphql', async (route) => {
    if (!route.request().postData()?.includes('mutation RuleUpdate')) return route.continue();
    await route.fetch();
    await route.abort();
  });
  await button('Run earlier', rowAt(2)).click();
  await tab.told('bad', 'It may have been done');
  await page.unrouteAll({ behavior: 'wait' });
  await see(rowAt(1).getByText(third, { exact: true }));
  await button('Run earlier', rowAt(1)).click();
  await tab.told('good', `“${third}” now runs before “${second}”`);
  expect(await keywords()).toEqual([first, third, second, ...rest]);
});
