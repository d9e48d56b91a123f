import { Link, type ModuleConsole, may, money, query, seesAll, t } from 'ballast/console';
import { lazy } from 'react';
import { graphql } from './generated/gql.ts';
import { MESSAGES } from './messages.ts';
import { paymentView, providerName } from './names.ts';
import { findPayments } from './search.ts';
import { tiles } from './tiles.ts';

const View = lazy(() => import('./page.tsx'));

const PROVIDERS = graphql(`query ProvidersOn { paymentProviders { enabled } }`);

export default function payments(): ModuleConsole {
  if (!seesAll('payments')) return { messages: MESSAGES };
  const providers = { page: 'payments', tab: 'providers' };
  return {
    order: 70,
    pages: [{ name: 'payments', title: t('Payments', '支付'), View }],
    tiles: tiles(),
    firstSteps: [
      may('ADMIN') && {
        title: t('Set up payments', '设置支付'),
        advice: t(
          "Give Alipay's account, or switch the sandbox on to try.",
          '填写支付宝账户，或启用沙箱试用。',
        ),
        to: providers,
        isDone: async () =>
          (await query(PROVIDERS, {})).paymentProviders.some(({ enabled }) => enabled),
      },
    ],
    kinds: {
      payment: { label: t('Payment', '支付'), to: paymentView },
      refund: { label: t('Refund', '退款') },
    },
    search: findPayments,
    auditActions: {
      alipayConfigure: {
        label: t('Alipay account changed', '修改支付宝账户'),
        target: ({ target }) => <Link to={providers}>{providerName(target)}</Link>,
        value(field, value) {
          if (field !== 'replaced' || !Array.isArray(value)) return undefined;
          const keys = [
            value.includes('privateKey') && t('private key', '应用私钥'),
            value.includes('alipayPublicKey') && t("Alipay's public key", '支付宝公钥'),
          ];
          return keys.filter(Boolean).join(t(', ', '、')) || t('none', '无');
        },
      },
      paymentRefundSettle: {
        label: t('Refund settled by hand', '人工处理退款'),
        target({ after }) {
          const { paymentId, amount } = after as { paymentId: string; amount: number };
          const name = t(`Refund of ${money(amount)}`, `${money(amount)} 的退款`);
          return <Link to={paymentView(paymentId)}>{name}</Link>;
        },
        value: (field, value) => (field === 'amount' ? money(Number(value)) : undefined),
      },
    },
    messages: MESSAGES,
  };
}
