import {
  Button,
  FieldRow,
  type Form,
  Group,
  Heading,
  optionsOf,
  Paper,
  REQUIRED,
  Stack,
  Text,
  t,
  timeUnits,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { ORIGINS, REASONS, SEVERITIES } from '../labels.ts';
import { stepValues, type Values } from './values.ts';

const MAX_STEPS = 10;
const MAX_GATHER_SECONDS = 3600;
const STEP_SECONDS = 600;
const CHANNELS = { kind: 'channel' };

function hint(text: string): ReactNode {
  return (
    <Text size="xs" c="dimmed">
      {text}
    </Text>
  );
}

function conditionFields(form: Form<Values>): ReactNode {
  const origins = optionsOf(ORIGINS).filter(({ value }) => value !== 'TEST');
  return (
    <>
      <Heading>{t('What it matches', '匹配条件')}</Heading>
      {hint(t('A condition that you leave empty matches all.', '留空的条件表示不限。'))}
      {form.tags(
        'tenantIds',
        t('Tenants', '租户'),
        { kind: 'tenant' },
        { placeholder: form.values.hasAlerts ? t('None', '无') : t('All', '全部') },
      )}
      {form.check('hasAlerts', t("Ballast's own alerts", 'Ballast 自身的告警'), {
        description: t(
          'With no tenant listed, the route is then for these alone.',
          '若未列出租户，此路由将只匹配这些告警。',
        ),
      })}
      {form.checks('severities', t('Severities', '级别'), optionsOf(SEVERITIES))}
      {form.checks('origins', t('Origins', '来源'), origins)}
      {form.checks('reasons', t('Reasons of failures', '故障原因'), optionsOf(REASONS))}
    </>
  );
}

function stepFields(form: Form<Values>, key: number, index: number): ReactNode {
  const number = index + 1;
  const units = timeUnits().map(({ size, label }) => ({ value: String(size), label }));
  const others = form.values.stepKeys.filter((one) => one !== key);
  return (
    <Paper key={key} withBorder p="sm">
      <Stack gap="xs">
        <FieldRow>
          {form.text(`after${key}`, t(`Step ${number}: after`, `第 ${number} 步：上报后`), {
            ...REQUIRED,
            type: 'number',
            min: 1,
            scale: Number(form.values[`unit${key}`]),
            path: `escalation.${index}.afterSeconds`,
          })}
          {form.choice(`unit${key}`, t(`Step ${number}: unit`, `第 ${number} 步：单位`), units)}
        </FieldRow>
        {form.tags(
          `channels${key}`,
          t(`Step ${number}: channels`, `第 ${number} 步：渠道`),
          CHANNELS,
          { ...REQUIRED, path: `escalation.${index}.channels` },
        )}
        <Group justify="end">
          <Button variant="default" onClick={() => form.set({ stepKeys: others })}>
            {t(`Remove step ${number}`, `删除第 ${number} 步`)}
          </Button>
        </Group>
      </Stack>
    </Paper>
  );
}

function escalationFields(form: Form<Values>): ReactNode {
  const { stepKeys } = form.values;
  const add = (): void => {
    const key = Math.max(-1, ...stepKeys) + 1;
    const step = stepValues(key, STEP_SECONDS * (stepKeys.length + 1), []);
    form.set({ ...step, stepKeys: [...stepKeys, key] });
  };
  return (
    <>
      <Heading>{t('If nobody acknowledges', '若无人确认')}</Heading>
      {hint(
        t(
          'Each step tells further channels, once. Its time counts from the report.',
          '每一步再通知其他渠道各一次，时间从上报时算起。',
        ),
      )}
      {stepKeys.map((key, index) => stepFields(form, key, index))}
      <Group>
        <Button variant="default" disabled={stepKeys.length >= MAX_STEPS} onClick={add}>
          {t('Add a step', '添加步骤')}
        </Button>
      </Group>
    </>
  );
}

export function routeFields(form: Form<Values>): ReactNode {
  return (
    <>
      {form.text('name', t('Name', '名称'), REQUIRED)}
      {form.tags('channels', t('Channels', '渠道'), CHANNELS, REQUIRED)}
      {form.text('gatherSeconds', t('Gather for (seconds)', '合并等待（秒）'), {
        type: 'number',
        max: MAX_GATHER_SECONDS,
        placeholder: t('Send at once', '立即发送'),
        description: t(
          'Reports wait this long, and leave as one summary. Critical ones never wait, nor do those on a channel without summaries.',
          '上报等待这段时间后合并为一条汇总发出。紧急通知，以及不发送汇总的渠道，不会等待。',
        ),
      })}
      {form.check('enabled', t('On', '启用'))}
      {conditionFields(form)}
      {escalationFields(form)}
    </>
  );
}
