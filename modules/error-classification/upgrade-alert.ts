import { asOneLine } from '../../server/index.ts';
import type { Stoppable } from '../../server/public/work.ts';
import { Rule } from './entities.ts';
import { takeTurn } from './rules.ts';
import type { Context } from './settings.ts';

// An alert has room for 2,000 characters.
const MAX_NAMED = 20;
const MAX_KEYWORD_LENGTH = 40;

function sentence(start: string, rules: Rule[], most: number): string[] {
  if (rules.length === 0) return [];
  const names = rules.slice(0, most).map(({ id, keyword, operations, upgradeChange }) => {
    const direction = upgradeChange === 'MENDED' ? `, now for ${operations.join(', ')}` : '';
    return `"${asOneLine(keyword, MAX_KEYWORD_LENGTH)}" (rule ${id}${direction})`;
  });
  if (rules.length > most) names.push(`and ${rules.length - most} more`);
  return [`${start}: ${names.join('; ')}.`];
}

function messageOf(rules: Rule[]): string {
  const off = rules.filter(({ upgradeChange }) => upgradeChange === 'SWITCHED_OFF');
  const mended = rules.filter(({ upgradeChange }) => upgradeChange === 'MENDED');
  return [
    'The upgrade changed ALREADY_IN_TARGET_STATE rules that could make a refused switch count as done.',
    ...sentence('Switched off until you give each STOP_CARD or START_CARD', off, MAX_NAMED),
    ...sentence('Mended', mended, Math.max(MAX_NAMED - off.length, 1)),
  ].join(' ');
}

/** Tells once what the upgrade did to rules, as a migration cannot raise an alert. */
export function alertOfUpgrade({ database, alert, log }: Context): Stoppable {
  const where = { upgradeChange: { $ne: null } };
  async function tell(): Promise<void> {
    if ((await database.fork().count(Rule, where)) === 0) return;
    await database.transaction(async (transaction) => {
      await takeTurn(transaction);
      const rules = await transaction.em.find(Rule, where, { orderBy: { id: 'asc' } });
      if (rules.length === 0) return;
      await alert('error-classification.upgraded-rules', messageOf(rules), transaction);
      await transaction.em.nativeUpdate(Rule, where, { upgradeChange: null });
    });
  }
  const told = tell().catch((error: unknown) => {
    log.warn({ err: error }, 'could not check for upgraded rules: the next start tries again');
  });
  return { stop: () => told };
}
