import {
  type Choices,
  type FieldOptions,
  Loaded,
  plainOptions,
  REQUIRED,
  STILL,
  t,
  useLoad,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';

const TOPICS = graphql(`query EventTopics { eventTopics { name } }`);

interface Props {
  form: {
    checks(name: 'topics', label: string, choices: Choices, options: FieldOptions): ReactNode;
  };
}

export function TopicsField({ form }: Props): ReactNode {
  return (
    <Loaded load={useLoad(TOPICS, {}, STILL)}>
      {({ eventTopics }) =>
        form.checks(
          'topics',
          t('Topics', '主题'),
          plainOptions(eventTopics.map(({ name }) => name)),
          REQUIRED,
        )
      }
    </Loaded>
  );
}
