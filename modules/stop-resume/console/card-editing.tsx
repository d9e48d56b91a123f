// What changes Ballast's own knowledge of a card. None of it calls the carrier.
import {
  Action,
  atItsField,
  change,
  changedOf,
  EditAction,
  FieldRow,
  type Form,
  mutate,
  optionsOf,
  outcome,
  REQUIRED,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { CardState } from './generated/graphql.ts';
import { CARD_STATES } from './labels.ts';
import { readPasted } from './pasted-iccids.ts';

const CREATE = graphql(`
  mutation CardCreate($input: CardCreateInput!) {
    result: cardCreate(input: $input) { __typename ...Refusal ... on Card { iccid } }
  }
`);
const UPDATE = graphql(`
  mutation CardUpdate($input: CardUpdateInput!) {
    result: cardUpdate(input: $input) { __typename ...Refusal }
  }
`);
const RETIRE = graphql(`
  mutation CardRetire($input: CardRetireInput!) {
    result: cardRetire(input: $input) { __typename ...Refusal }
  }
`);

interface Values {
  carrierId: string;
  state: CardState;
  carrierReference: string;
  phoneNumber: string;
  tenantId: string;
  labels: string[];
}

interface NewCard extends Values {
  iccid: string;
}

interface Card {
  iccid: string;
  state: CardState;
  carrier: { id: string } | null;
  carrierReference: string | null;
  phoneNumber: string | null;
  tenantId: string | null;
  labels: string[];
}

function inputOf({ carrierId, state, carrierReference, phoneNumber, tenantId, labels }: Values) {
  return {
    carrierId,
    state,
    carrierReference: carrierReference.trim() || null,
    phoneNumber: phoneNumber.trim() || null,
    tenantId: tenantId.trim() || null,
    labels,
  };
}

function refuse(error: unknown): never {
  throw atItsField(error, { iccid: /this ICCID/, carrierReference: /this reference/ });
}

function sharedFields(form: Form<Values> | Form<NewCard>): ReactNode {
  return (
    <>
      {form.choice('carrierId', t('Carrier', '运营商'), { kind: 'carrier' }, REQUIRED)}
      {form.choice('state', t('State', '状态'), optionsOf(CARD_STATES), {
        description: t(
          'As it is at the carrier now. This neither stops nor resumes the card.',
          '该卡当前在运营商处的状态。此处不会执行停机或复机。',
        ),
      })}
      <FieldRow>
        {form.text('carrierReference', t('Reference at the carrier', '运营商侧编号'), {
          description: t(
            'Its own id of the card, if its protocol needs one and cannot look it up.',
            '运营商自己的卡编号；协议需要且无法自动查询时填写。',
          ),
        })}
        {form.text('phoneNumber', t('Phone number', '号码'), {
          description: t(
            "A card that moves to another carrier loses the old one's number and reference.",
            '转到其他运营商后，原有的号码和编号会被清除。',
          ),
        })}
      </FieldRow>
      <FieldRow>
        {form.text('tenantId', t('Tenant', '租户'), {
          description: t(
            'The customer whose keys may see and switch it.',
            '该客户的密钥可以查看此卡并停复机。',
          ),
        })}
        {form.tags('labels', t('Labels', '标签'), [], {
          description: t('To find it by. Its customer sees them too.', '用于查找，客户也能看到。'),
        })}
      </FieldRow>
    </>
  );
}

function iccidProblem(text: string): string | undefined {
  const { iccids, rounded } = readPasted(text);
  if (rounded.length > 0) {
    return t(
      'A spreadsheet has rounded this number, and its digits are lost. Take the ICCID from its source again.',
      '该数字已被表格软件舍入，数字已丢失。请从来源重新获取 ICCID。',
    );
  }
  return iccids.length > 1 ? t('Enter one ICCID.', '请只填写一个 ICCID。') : undefined;
}

export function AddCard({ carrierId = '' }: { carrierId?: string }): ReactNode {
  return (
    <Action<NewCard>
      needs="SERVICE"
      isPrimary
      label={t('Add a card', '添加卡')}
      title={t('Add a card', '添加卡')}
      confirm={t('Save', '保存')}
      initial={{
        iccid: '',
        carrierId,
        state: 'ACTIVE',
        carrierReference: '',
        phoneNumber: '',
        tenantId: '',
        labels: [],
      }}
      fields={(form) => (
        <>
          {form.text('iccid', 'ICCID', { required: true, check: iccidProblem })}
          {sharedFields(form)}
        </>
      )}
      run={async (values) => {
        const input = {
          ...inputOf(values),
          iccid: readPasted(values.iccid).iccids[0] ?? values.iccid,
        };
        const { iccid } = await mutate(CREATE, input).catch(refuse);
        change({ card: iccid });
        return outcome.done(t(`Added the card ${iccid}.`, `已添加卡 ${iccid}。`));
      }}
    />
  );
}

const valuesOf = (card: Card): Values => ({
  carrierId: card.carrier?.id ?? '',
  state: card.state,
  carrierReference: card.carrierReference ?? '',
  phoneNumber: card.phoneNumber ?? '',
  tenantId: card.tenantId ?? '',
  labels: card.labels,
});

export function EditCard({ card }: { card: Card }): ReactNode {
  const { iccid } = card;
  return (
    <EditAction
      needs="OPERATOR"
      title={t(`Edit the card ${iccid}`, `编辑卡 ${iccid}`)}
      initial={valuesOf(card)}
      fields={(form) => sharedFields(form)}
      inputOf={inputOf}
      save={async (changes) => {
        await mutate(UPDATE, { iccid, ...changes }).catch(refuse);
        return outcome.done(t('Saved. The carrier was not called.', '已保存，未调用运营商。'));
      }}
    />
  );
}

export function RetireCard({ card: { iccid } }: { card: Card }): ReactNode {
  return (
    <Action<object>
      needs="OPERATOR"
      isRisky
      label={t('Retire', '退网')}
      title={t(`Retire the card ${iccid}`, `将 ${iccid} 退网`)}
      consequence={t(
        'Ballast no longer switches or polls it, and keeps its history. This does not stop it at the carrier. It can be put back.',
        'Ballast 将不再对其停复机或轮询，历史记录会保留。此操作不会在运营商处停机，之后可以恢复。',
      )}
      run={async () => {
        await mutate(RETIRE, { iccid });
        return outcome.done(t(`Retired the card ${iccid}.`, `卡 ${iccid} 已退网。`));
      }}
    />
  );
}

/** It asks for the carrier, as that may have been deleted meanwhile. */
export function PutCardBack({ card }: { card: Card }): ReactNode {
  const { iccid } = card;
  return (
    <Action<Values>
      needs="OPERATOR"
      label={t('Put back', '恢复使用')}
      title={t(`Put the card ${iccid} back`, `恢复使用卡 ${iccid}`)}
      consequence={t('It can be switched, and is polled, again.', '该卡将重新参与停复机和轮询。')}
      initial={valuesOf(card)}
      fields={sharedFields}
      run={async (values) => {
        const changes = changedOf(inputOf(valuesOf(card)), inputOf(values));
        await mutate(UPDATE, { iccid, retired: false, ...changes }).catch(refuse);
        return outcome.done(t(`Put the card ${iccid} back.`, `卡 ${iccid} 已恢复使用。`));
      }}
    />
  );
}
