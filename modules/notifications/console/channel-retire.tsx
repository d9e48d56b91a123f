import { Action, mutate, outcome, t } from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';

const RETIRE = graphql(`
  mutation ChannelRetire($input: IdInput!) { result: channelRetire(input: $input) { __typename ...Refusal } }
`);

export function RetireChannel({ id, name }: { id: string; name: string }): ReactNode {
  return (
    <Action
      needs="ADMIN"
      isRisky
      label={t('Retire', '弃用')}
      title={t(`Retire the channel ${name}`, `弃用渠道 ${name}`)}
      consequence={t(
        'Its URL and secret are erased, and it can never be used again. Its notifications stay, and its name stays taken.',
        '其 URL 和密钥将被清除，且无法再次使用。已有通知会保留，名称也不能再用。',
      )}
      run={async () => {
        await mutate(RETIRE, { id });
        return outcome.done(t(`${name} is retired.`, `${name} 已弃用。`));
      }}
    />
  );
}
