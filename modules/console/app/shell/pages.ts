import { type ComponentType, lazy } from 'react';
import { has, seesAll } from './session.ts';

export interface ConsolePage {
  name: string;
  title: [english: string, chinese: string];
  isShown(): boolean;
  View: ComponentType;
}

export const PAGES: ConsolePage[] = [
  {
    name: 'overview',
    title: ['Overview', '概览'],
    isShown: () => true,
    View: lazy(() => import('../pages/overview/page.tsx')),
  },
  {
    name: 'notifications',
    title: ['Notifications', '通知'],
    isShown: () => has('notifications'),
    View: lazy(() => import('../pages/notifications/page.tsx')),
  },
  {
    name: 'gateway',
    title: ['Gateway', '网关'],
    isShown: () => seesAll('gateway'),
    View: lazy(() => import('../pages/gateway/page.tsx')),
  },
  {
    name: 'classification',
    title: ['Classification', '错误分类'],
    isShown: () => seesAll('error-classification'),
    View: lazy(() => import('../pages/classification/page.tsx')),
  },
  {
    name: 'cards',
    title: ['Cards', 'SIM 卡'],
    isShown: () => seesAll('stop-resume'),
    View: lazy(() => import('../pages/cards/page.tsx')),
  },
  {
    name: 'inventory',
    title: ['Inventory', '库存'],
    isShown: () => has('inventory'),
    View: lazy(() => import('../pages/inventory/page.tsx')),
  },
  {
    name: 'ticketing',
    title: ['Ticketing', '票务'],
    isShown: () => seesAll('ticketing') || seesAll('payments'),
    View: lazy(() => import('../pages/ticketing/page.tsx')),
  },
  {
    name: 'administration',
    title: ['Administration', '管理'],
    isShown: () => has('platform'),
    View: lazy(() => import('../pages/administration/page.tsx')),
  },
];
