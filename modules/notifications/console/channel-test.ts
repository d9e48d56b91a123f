import {
  change,
  explain,
  mutate,
  type Outcome,
  outcome,
  query,
  reloadViews,
  t,
} from 'ballast/console';
import { graphql } from './generated/gql.ts';
import type { TestMessageQuery } from './generated/graphql.ts';
import { opening } from './views.ts';

const PAUSE_MS = 500;
// Longer than the pace of any bot, and than the default timeout of a send.
const MAX_WAITING_MS = 5000;
const MAX_SENDING_MS = 25_000;

const TEST = graphql(`
  mutation ChannelTest($input: IdInput!) {
    result: channelTest(input: $input) { __typename ...Refusal ... on Notification { id tenantId } }
  }
`);
const MESSAGE = graphql(`
  query TestMessage($id: ID!, $tenantId: ID!) { notification(id: $id, tenantId: $tenantId) { state problem } }
`);

function outcomeOf(message: TestMessageQuery['notification'], ms: number): Outcome | undefined {
  const why = explain(message?.problem);
  switch (message?.state ?? 'READY') {
    case 'ACCEPTED':
      if (why) return outcome.doubtful(why);
      return outcome.done(t('The receiver took the test message.', '接收方已接收测试消息。'));
    case 'UNKNOWN':
    case 'CLOSED':
      return outcome.doubtful(t(`The test is in doubt. ${why}`, `测试结果未知。${why}`));
    case 'RETRY_WAIT':
      return outcome.doubtful(
        t(
          `The test has not got through, and will be tried again. ${why}`,
          `测试尚未成功，稍后会重试。${why}`,
        ),
      );
    case 'PAUSED_CONFIGURATION':
    case 'FAILED_RETRYABLE':
    case 'DISCARDED':
      return outcome.failed(t(`The test did not arrive. ${why}`, `测试消息未送达。${why}`));
    case 'CLAIMED':
    case 'SENDING':
      if (ms < MAX_SENDING_MS) return undefined;
      return outcome.pending(t('The receiver has not answered yet.', '接收方尚未响应。'));
    case 'HELD':
    case 'READY':
      if (ms < MAX_WAITING_MS) return undefined;
      return outcome.pending(
        t('The test is queued, and has not left yet.', '测试消息已排队，尚未发出。'),
      );
  }
}

/** Queues a test message, opens it, and waits for what comes of its first send. */
export async function testChannel(channelId: string): Promise<Outcome | undefined> {
  const { id, tenantId } = await mutate(TEST, { id: channelId });
  change(opening({ id, tenantId }));
  const start = performance.now();
  let result: Outcome | undefined;
  while (!result) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    // A failed read is no failed test. The open notification shows the result later.
    const data = await query(MESSAGE, { id, tenantId }).catch(() => undefined);
    if (!data) return undefined;
    result = outcomeOf(data.notification, performance.now() - start);
  }
  // The channel's health has changed with it.
  reloadViews();
  return result;
}
