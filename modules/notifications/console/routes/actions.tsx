import {
  Action,
  AddAction,
  atItsField,
  DeleteAction,
  EditAction,
  mutate,
  outcome,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import { routeFields } from './fields.tsx';
import { BLANK, inputOf, type Route, valuesOf } from './values.ts';

const CREATE = graphql(`
  mutation RouteCreate($input: NotificationRouteCreateInput!) {
    result: notificationRouteCreate(input: $input) { __typename ...Refusal ... on NotificationRoute { id name enabled } }
  }
`);
const UPDATE = graphql(`
  mutation RouteUpdate($input: NotificationRouteUpdateInput!) {
    result: notificationRouteUpdate(input: $input) { __typename ...Refusal ... on NotificationRoute { id name enabled } }
  }
`);
const DELETE = graphql(`
  mutation RouteDelete($input: IdInput!) { result: notificationRouteDelete(input: $input) { __typename ...Refusal } }
`);

/** Brings a route that was just saved into view. */
type Show = (id: string) => void;

function refuseTakenName(error: unknown): never {
  throw atItsField(error, { name: /with this name/ });
}

function whenUnused(): string {
  return t(
    'New reports then go by the other routes, or else to the default channel. Earlier ones keep their channels and escalation steps.',
    '此后的上报按其他路由发送，没有匹配的则发往默认渠道。已有通知的渠道和升级步骤不变。',
  );
}

export function AddRoute({ show }: { show: Show }): ReactNode {
  return (
    <AddAction
      label={t('Add a route', '添加路由')}
      isWide
      initial={BLANK}
      fields={routeFields}
      run={async (values) => {
        const { id, name, enabled } = await mutate(CREATE, inputOf(values)).catch(refuseTakenName);
        show(id);
        return outcome.done(
          enabled
            ? t(`Added ${name}. New reports take it.`, `已添加 ${name}，对此后的上报生效。`)
            : t(`Added ${name}, which is off.`, `已添加 ${name}，目前处于停用状态。`),
        );
      }}
    />
  );
}

function SwitchRoute({ route: { id, name, enabled }, show }: RouteProps): ReactNode {
  return (
    <Action
      needs="ADMIN"
      label={enabled ? t('Switch off', '停用') : t('Switch on', '启用')}
      title={
        enabled
          ? t(`Switch the route ${name} off`, `停用路由 ${name}`)
          : t(`Switch the route ${name} on`, `启用路由 ${name}`)
      }
      consequence={
        enabled
          ? whenUnused()
          : t(
              'New reports that match it go to its channels, and not to the default channel.',
              '此后匹配的上报将发往它的渠道，而不是默认渠道。',
            )
      }
      run={async () => {
        const saved = await mutate(UPDATE, { id, enabled: !enabled });
        show(id);
        return outcome.done(
          saved.enabled
            ? t(`${name} is on.`, `${name} 已启用。`)
            : t(`${name} is off.`, `${name} 已停用。`),
        );
      }}
    />
  );
}

interface RouteProps {
  route: Route;
  show: Show;
}

export function RouteActions({ route, show }: RouteProps): ReactNode {
  const { id, name } = route;
  return (
    <>
      <EditAction
        title={t(`Edit the route ${name}`, `编辑路由 ${name}`)}
        isWide
        initial={valuesOf(route)}
        fields={routeFields}
        inputOf={inputOf}
        save={async (changes) => {
          const saved = await mutate(UPDATE, { id, ...changes }).catch(refuseTakenName);
          show(id);
          return outcome.done(t(`Saved ${saved.name}.`, `已保存 ${saved.name}。`));
        }}
      />
      <SwitchRoute route={route} show={show} />
      <DeleteAction
        title={t(`Delete the route ${name}`, `删除路由 ${name}`)}
        consequence={whenUnused()}
        run={async () => {
          await mutate(DELETE, { id });
          return outcome.done(t(`Deleted ${name}.`, `已删除 ${name}。`));
        }}
      />
    </>
  );
}
