import {
  Button,
  explain,
  explainError,
  FieldRow,
  type Form,
  type Option,
  STILL,
  t,
  useLoad,
} from 'ballast/console';
import { type ReactNode, useEffect, useState } from 'react';
import { graphql } from '../generated/gql.ts';
import { jsonProblem } from '../json-field.ts';
import { type Place, placeAt } from '../json-places.ts';
import { EXAMPLE } from './example.ts';
import { type Preset, PresetField, usePresets } from './presets.tsx';
import { CONFIGURED, secretsOf } from './protocol.ts';
import type { Values } from './values.ts';

const STRATEGIES = graphql(`query Strategies { carrierProtocolStrategies { name description } }`);

export function strategyName(strategy: string | undefined): string {
  if (!strategy) return t('The default', '默认协议');
  return strategy === CONFIGURED ? t('Described in JSON', '以 JSON 描述') : strategy;
}

function secretField(form: Form<Values>, name: string, preset: Preset | undefined): ReactNode {
  const isStored = form.values.storedSecrets.includes(name);
  const what = explain(preset?.secrets.find((one) => one.name === name)?.description) ?? '';
  const note = isStored
    ? t('Leave it empty to keep the stored one.', '留空则保持不变。')
    : t('It is stored encrypted, and never shown.', '加密保存，不再显示。');
  return (
    <div key={name}>
      {form.text(`secret.${name}`, t(`Secret “${name}”`, `密钥“${name}”`), {
        type: 'password',
        required: !isStored,
        description: `${what} ${note}`.trim(),
      })}
    </div>
  );
}

/** Errors name lines, which a text area does not number. So it tells where its cursor is. */
function DefinitionField({ form }: { form: Form<Values> }): ReactNode {
  const [{ line, column }, setCursor] = useState<Place>({ line: 1, column: 1 });
  return (
    <div
      className="verbatim json-field"
      onSelect={({ target }) => {
        const { value, selectionStart } = target as HTMLTextAreaElement;
        setCursor(placeAt(value, selectionStart));
      }}
    >
      {form.area('definition', t('Protocol, as JSON', '协议定义（JSON）'), {
        required: true,
        rows: 12,
        description: t(
          `The cursor is in line ${line}, column ${column}.`,
          `光标位于第 ${line} 行第 ${column} 列。`,
        ),
        // The lines are counted in the whole text, which `check` gets trimmed.
        check: () => jsonProblem(form.values.definition),
      })}
    </div>
  );
}

export function ProtocolFields({ form }: { form: Form<Values> }): ReactNode {
  const { data, error } = useLoad(STRATEGIES, {}, STILL);
  const { strategy, definition } = form.values;
  const offered = usePresets();
  const preset = offered.presets.find(({ name }) => name === form.values.preset);
  const secrets = secretsOf(form.values);
  // A secret's field appears as its name is typed, and then needs a value.
  useEffect(() => {
    const fresh = secrets.filter((name) => form.values[`secret.${name}`] === undefined);
    if (fresh.length > 0) form.set(Object.fromEntries(fresh.map((name) => [`secret.${name}`, ''])));
  });
  const known = data?.carrierProtocolStrategies ?? [];
  const options = known.map(({ name }): Option => ({ value: name, label: strategyName(name) }));
  const about = strategy
    ? explain(known.find(({ name }) => name === strategy)?.description)
    : t(
        'It posts the parameters as JSON, with the name of the operation after the base URL.',
        '以 JSON 形式 POST 参数，操作名附在接口地址之后。',
      );
  return (
    <>
      <PresetField form={form} {...offered} />
      {form.choice('strategy', t('Kind of protocol', '协议类型'), options, {
        none: strategyName(''),
        description: error ? explainError(error) : about,
      })}
      {strategy && (
        <>
          <DefinitionField form={form} />
          {strategy === CONFIGURED && !definition.trim() && (
            <div>
              <Button variant="default" onClick={() => form.set({ definition: EXAMPLE })}>
                {t('Start from an example', '从示例开始')}
              </Button>
            </div>
          )}
          {strategy !== CONFIGURED &&
            form.tags('namedSecrets', t('Names of its secrets', '密钥名称'), [])}
          <FieldRow>{secrets.map((name) => secretField(form, name, preset))}</FieldRow>
        </>
      )}
    </>
  );
}
