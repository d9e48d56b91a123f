import { explainError, type Form, STILL, t, useLoad } from 'ballast/console';
import { type ReactNode, useEffect, useRef } from 'react';
import { graphql } from '../generated/gql.ts';
import type { CarrierPresetsQuery } from '../generated/graphql.ts';
import { CONFIGURED } from './protocol.ts';
import type { Values } from './values.ts';

const PRESETS = graphql(`
  query CarrierPresets {
    carrierPresets { name title baseUrl timeZone leastSwitchIntervalSeconds definition secrets { name description } }
  }
`);

export type Preset = CarrierPresetsQuery['carrierPresets'][number];

export function usePresets(): { presets: Preset[]; problem: string | undefined } {
  const { data, error } = useLoad(PRESETS, {}, STILL);
  return { presets: data?.carrierPresets ?? [], problem: error && explainError(error) };
}

function about(preset: Preset | undefined): string {
  if (!preset) {
    return t(
      'Choosing one replaces the protocol below. None was tried with a live account.',
      '选择后将替换下方的协议定义。均未用真实账号验证。',
    );
  }
  const minutes = (preset.leastSwitchIntervalSeconds ?? 0) / 60;
  const notes = [
    t('Enter its secrets below.', '请在下方填写密钥。'),
    !preset.baseUrl && t("The base URL is your account's own.", '接口地址因账号而异。'),
    minutes > 0 &&
      t(
        `This vendor wants ${minutes} minutes between two switches of a card.`,
        `该平台要求同一张卡两次停复机间隔 ${minutes} 分钟。`,
      ),
  ];
  return notes.filter(Boolean).join(' ');
}

/** A choice fills in the definition and time zone, and the address unless one was typed in this form. */
export function PresetField(
  props: { form: Form<Values> } & ReturnType<typeof usePresets>,
): ReactNode {
  const { form, presets, problem } = props;
  const { preset: name, strategy, baseUrl } = form.values;
  const chosen = presets.find((one) => one.name === name);
  const applied = useRef(name);
  const saved = useRef({ name, baseUrl }).current;
  useEffect(() => {
    if (name === applied.current) {
      if (name && strategy !== CONFIGURED) form.set({ preset: '' });
      return;
    }
    // The saved address is the last vendor's, and must not get the secrets of another.
    const untyped = ['', saved.baseUrl, ...presets.map((one) => one.baseUrl)];
    applied.current = name;
    if (!chosen) return;
    const offered = name === saved.name ? saved.baseUrl : (chosen.baseUrl ?? '');
    const filled = {
      timeZone: chosen.timeZone,
      strategy: CONFIGURED,
      definition: JSON.stringify(chosen.definition, null, 2),
      baseUrl: untyped.includes(baseUrl) ? offered : baseUrl,
    };
    form.set(filled);
  });
  return form.choice(
    'preset',
    t('Ready-made protocol', '预置协议'),
    presets.map(({ name: value, title: label }) => ({ value, label })),
    { none: t('None', '无'), description: problem ?? about(chosen) },
  );
}
