import { t } from './language.ts';

/** Who did something, from the `actor` that the audit trail gives. */
export function actorLabel(actor: string): string {
  if (actor === 'admin-token') return t('Admin token', '管理员令牌');
  if (actor === 'command line') return t('Command line', '命令行');
  // Two keys may have one name, so the beginning of the id stays.
  return actor.replace(/ \(([\da-f]{8})-[\da-f-]{27}\)$/, ' ($1)');
}
