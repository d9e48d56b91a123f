import {
  Action,
  change,
  type Form,
  figure,
  Loading,
  mutate,
  type Outcome,
  optionsOf,
  outcome,
  Refusal,
  Text,
  TYPING_PAUSE_MS,
  t,
  useDebouncedValue,
} from 'ballast/console';
import { type ReactNode, useEffect, useMemo } from 'react';
import { BulkPreview, skipLabel } from './bulk-preview.tsx';
import { graphql } from './generated/gql.ts';
import type { CardBulkSwitchInput, SkipReason, SwitchAction } from './generated/graphql.ts';
import { ACTIONS } from './labels.ts';
import { type Pasted, type Place, readPasted } from './pasted-iccids.ts';

/** The server's limit. */
const MAX_CARDS = 10_000;

const START = graphql(`
  mutation BulkStart($input: CardBulkSwitchInput!) {
    result: cardBulkSwitch(input: $input) {
      __typename ...Refusal ... on BulkSwitch { id cardCount pendingCount skippedCounts { reason count } }
    }
  }
`);

interface Values {
  action: SwitchAction;
  iccids: string;
  scene: string;
  trustsZeros: boolean;
  skipAlreadyInState: boolean;
}

function linesOf(places: Place[]): string {
  const [line, more] = [places[0]?.line, figure(places.length - 1)];
  return places.length === 1
    ? t(`Line ${line}`, `第 ${line} 行`)
    : t(`Line ${line} and ${more} more`, `第 ${line} 行及另外 ${more} 处`);
}

/** What keeps the whole list from being used. */
function problemOf({ iccids, rounded, ambiguous }: Pasted): string | undefined {
  if (rounded[0]) {
    return t(
      `${linesOf(rounded)}: a spreadsheet has rounded the ICCID to ${rounded[0].text}, and its digits are lost. Format the column as text, and take the ICCIDs from their source again.`,
      `${linesOf(rounded)}：ICCID 已被表格软件舍入为 ${rounded[0].text}，数字已丢失。请将该列设为文本格式，并从来源重新获取。`,
    );
  }
  if (ambiguous.length > 0) {
    return t(
      `${linesOf(ambiguous)}: the row has more than one ICCID. Paste only the column of the cards to switch.`,
      `${linesOf(ambiguous)}：该行有多个 ICCID。请只粘贴要操作的那一列。`,
    );
  }
  if (iccids.length > MAX_CARDS) {
    const [count, most] = [figure(iccids.length), figure(MAX_CARDS)];
    return t(
      `These are ${count} cards, and the limit is ${most}: split the list.`,
      `共 ${count} 张卡，超过 ${most} 张的上限，请分批提交。`,
    );
  }
  return iccids.length === 0 ? t('There is no ICCID here.', '其中没有 ICCID。') : undefined;
}

function suspectsText({ suspects }: Pasted): string {
  return t(
    `${linesOf(suspects)}: ${suspects[0]?.text} looks like a floating-point number. If a spreadsheet or a program has rounded it, it names another card.`,
    `${linesOf(suspects)}：${suspects[0]?.text} 看起来像浮点数。如果被表格软件或程序舍入过，它指向的将是另一张卡。`,
  );
}

function Fields({ form }: { form: Form<Values> }): ReactNode {
  const { action, iccids, skipAlreadyInState } = form.values;
  const [settled] = useDebouncedValue(iccids, TYPING_PAUSE_MS);
  const pasted = useMemo(() => readPasted(settled), [settled]);
  const problem = problemOf(pasted);
  const isUsable = !problem;
  // At once, as it is why there is no preview.
  useEffect(() => {
    if (problem && settled.trim()) form.refuse(Refusal.at('iccids', problem));
  }, [settled]);
  return (
    <>
      {form.choice('action', t('Action', '动作'), optionsOf(ACTIONS))}
      {form.area('iccids', t('ICCIDs', 'ICCID 列表'), {
        required: true,
        description: t(
          'A list, or rows from a spreadsheet, with or without its header and other columns.',
          '可粘贴列表，或表格中的若干行（可带表头和其他列）。',
        ),
        // Not its argument, which is trimmed: an empty first line or cell counts.
        check: () => problemOf(readPasted(iccids)),
      })}
      {isUsable && pasted.suspects.length > 0 && (
        <Text size="sm" c="var(--warn)">
          {suspectsText(pasted)}
        </Text>
      )}
      {pasted.seemsRounded &&
        form.check('trustsZeros', t('The last digits are right', '末尾数字无误'))}
      {form.check('skipAlreadyInState', skipLabel())}
      {form.text('scene', t('Why, for the record', '原因（记入历史）'))}
      {settled !== iccids ? (
        <Loading />
      ) : (
        isUsable && (
          <BulkPreview of={{ action, iccids: pasted.iccids, skipAlreadyInState }} pasted={pasted} />
        )
      )}
    </>
  );
}

interface Begun {
  cardCount: number;
  pendingCount: number;
  skippedCounts: { reason: SkipReason; count: number }[];
}

function outcomeOf({ cardCount, pendingCount, skippedCounts }: Begun): Outcome {
  const skippedCount = skippedCounts.reduce((sum, { count }) => sum + count, 0);
  const [cards, skipped] = [figure(cardCount), figure(skippedCount)];
  // Leaving these out was asked for, so it is no cause for a warning.
  const isAsWanted = skippedCounts.every(({ reason }) => reason === 'ALREADY_IN_STATE');
  if (cardCount === 0) {
    const said = t(
      `No card will be switched. Left out: ${skipped}.`,
      `没有可操作的卡。已跳过：${skipped}。`,
    );
    return isAsWanted && skippedCount > 0 ? outcome.done(said) : outcome.failed(said);
  }
  const begun =
    pendingCount > 0
      ? t(
          `The bulk has begun. Cards to go through: ${cards}.`,
          `批量任务已开始。待处理的卡：${cards}。`,
        )
      : t(
          `The bulk has begun. Cards to switch: ${cards}.`,
          `批量任务已开始。待操作的卡：${cards}。`,
        );
  if (skippedCount === 0) return outcome.pending(begun);
  const said = t(`${begun} Left out: ${skipped}.`, `${begun}已跳过：${skipped}。`);
  return isAsWanted ? outcome.pending(said) : outcome.doubtful(said);
}

/** Starts a bulk, and opens it. */
export async function startBulk(input: CardBulkSwitchInput): Promise<Outcome> {
  const bulk = await mutate(START, { ...input, scene: input.scene?.trim() || undefined });
  change({ bulk: bulk.id });
  return outcomeOf(bulk);
}

async function start(values: Values, requestId: string): Promise<Outcome> {
  const pasted = readPasted(values.iccids);
  if (pasted.seemsRounded && !values.trustsZeros) {
    throw Refusal.at(
      'iccids',
      t(
        'Too many of these look rounded by a floating-point number. Take them from their source again, or confirm that the last digits are right.',
        '看似被浮点数舍入的 ICCID 过多。请从来源重新获取，或确认末尾数字无误。',
      ),
    );
  }
  const { action, scene, skipAlreadyInState } = values;
  return startBulk({ action, requestId, iccids: pasted.iccids, scene, skipAlreadyInState });
}

export function StartBulk(): ReactNode {
  return (
    <Action<Values>
      needs="OPERATOR"
      isPrimary
      isRisky
      label={t('Switch many cards', '批量停复机')}
      confirm={t('Switch them', '开始执行')}
      title={t('Switch many cards', '批量停复机')}
      initial={{
        action: 'STOP',
        iccids: '',
        scene: '',
        trustsZeros: false,
        skipAlreadyInState: false,
      }}
      fields={(form) => <Fields form={form} />}
      run={start}
    />
  );
}
