// The host's own pages, which it brings as a module does.
import { lazy } from 'react';
import { graphql } from '../generated/gql.ts';
import { countOf, has, labelOf, type ModuleConsole, query, seesAll, t } from '../index.ts';
import { MESSAGES as TIMELINE_MESSAGES } from '../timeline/messages.ts';
import { auditActions } from './audit-actions.tsx';
import { CONSUMER_STATES, MESSAGES } from './messages.ts';
import { managesKeys, seesSettings } from './rights.ts';
import { findSettings } from './setting-search.ts';

const View = lazy(() => import('./page.tsx'));

const JOBS = graphql(`
  query JobsThatFailed { page: failedJobs(first: 20) { nodes { name } totalCount totalCountIsExact } }
`);
const CONSUMERS = graphql(`query ConsumerStates { eventConsumers { name state } }`);
const ANY_KEY = graphql(`query AnyKey { apiKeys(first: 1) { nodes { id } } }`);

export default function administration(): ModuleConsole {
  const page = 'administration';
  return {
    order: 1000,
    pages: [
      (has('platform') || seesSettings()) && {
        name: page,
        title: t('Administration', '管理'),
        View,
      },
    ],
    tiles: [
      seesAll('platform') && {
        title: t('Failed jobs', '失败的任务'),
        advice: t('They have used all their tries.', '重试次数已用完。'),
        allClear: t('No job has given up.', '没有失败的任务。'),
        tone: 'bad',
        to: { page, tab: 'jobs' },
        read: async () => countOf(await query(JOBS, {}), ({ name }) => name),
      },
      seesAll('platform') && {
        title: t('Held-up event consumers', '受阻的事件消费者'),
        advice: t('Their later events wait.', '其后续事件都在等待。'),
        allClear: t('No consumer is held up.', '没有受阻的消费者。'),
        tone: 'bad',
        to: { page, tab: 'consumers' },
        async read() {
          const examples = (await query(CONSUMERS, {})).eventConsumers
            .filter(({ state }) => state !== 'RUNNING')
            .map(({ name, state }) => `${name} · ${labelOf(CONSUMER_STATES, state)}`);
          return { count: examples.length, examples };
        },
      },
    ],
    firstSteps: [
      managesKeys() && {
        title: t('Create a key', '创建密钥'),
        advice: t(
          'Give each program and person a key of their own.',
          '为每个程序和每位使用者创建各自的密钥。',
        ),
        to: { page, tab: 'keys' },
        isDone: async () => (await query(ANY_KEY, {})).apiKeys.nodes.length > 0,
      },
    ],
    kinds: {
      'audit-target': { label: t('Target', '对象') },
      'audit-trail': {
        label: t('Audit trail', '审计日志'),
        to: (target, tenant) => ({ page, tab: 'audit', target, tenant }),
      },
      'failed-jobs': { label: t('Job', '任务'), to: (name) => ({ page, tab: 'jobs', name }) },
    },
    search: seesSettings() && findSettings,
    auditActions: auditActions(),
    messages: { ...MESSAGES, ...TIMELINE_MESSAGES },
  };
}
