import { explain, figure, query, type Tile, t } from 'ballast/console';
import { graphql } from '../generated/gql.ts';

const MAX_EXAMPLES = 3;
const MAX_LISTED = 100;

const SHORT = graphql(`
  query QuotasTile {
    lowQuotas { period remainingNormalCalls group { name carrier { name } } }
    quotaRefusals { carrier { name } message }
  }
`);

export function quotaTile(): Tile {
  return {
    title: t('Quotas running out', '即将用尽的配额'),
    to: { page: 'gateway', tab: 'live' },
    async read() {
      const { lowQuotas, quotaRefusals } = await query(SHORT, {});
      const lines = [
        ...quotaRefusals.map(({ carrier, message }) => `${carrier?.name}: ${explain(message)}`),
        ...lowQuotas
          // It is over before anybody could act.
          .filter(({ period }) => period !== 'MINUTE')
          .map(({ group, remainingNormalCalls }) => {
            const name = [group?.carrier?.name, group?.name].filter(Boolean).join(' · ');
            const left = figure(remainingNormalCalls);
            return t(`${name}: ${left} left`, `${name}：剩余 ${left} 次`);
          }),
      ];
      const hasMore = Math.max(lowQuotas.length, quotaRefusals.length) >= MAX_LISTED;
      return { count: lines.length, hasMore, examples: [...new Set(lines)].slice(0, MAX_EXAMPLES) };
    },
    advice: t(
      'Work over a quota waits for its reset. If the carrier gives more, raise the quota or probe the carrier.',
      '超出配额的任务会等待配额重置。若运营商已增加额度，请提高配额或探测该运营商。',
    ),
    allClear: t('No quota is running out.', '没有即将用尽的配额。'),
    tone: 'warn',
  };
}
