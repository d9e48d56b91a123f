import type { Catalog } from 'ballast/console';
import { REFUND_STATES } from './shared.ts';
import { TIMELINE_MESSAGES } from './timeline-messages.ts';

export const MESSAGES: Catalog = {
  ...TIMELINE_MESSAGES,
  ...REFUND_STATES,

  'must be an HTTP or HTTPS URL with no user': '必须是不含用户名的 HTTP 或 HTTPS 地址',
  'must have at most {} characters for Alipay': '在支付宝中最多 {0} 个字符',
  'No payment provider of that name is on: see paymentProviders.': [
    'That payment provider is not on.',
    '该支付渠道未启用。',
  ],
  'Only a payment that is paid can be acknowledged.': '只有已支付的支付才能确认。',
  'Only a payment that is paid can be refunded.': '只有已支付的支付才能退款。',
  'This key was used for a refund of another amount.': '此业务键已用于另一金额的退款。',
  'Only {} of this payment is left to refund.': '此支付只剩 {0} 可退。',
  'There is no payment with that id.': '没有此 ID 的支付。',
  'There is no refund with that id.': '没有此 ID 的退款。',
  'This refund is {} already, so do not pay it again.': [
    'This refund is “{0!}” already, so do not pay it again.',
    '此退款的状态已是“{0!}”，请勿再次付款。',
  ],
  'This refund is being sent. Look at it again in a few seconds.':
    '此退款正在发送，请几秒后再查看。',

  'must be an RSA {} key of 2048 bits or more, as PEM or base64':
    '必须是 2048 位及以上的 RSA 密钥，格式为 PEM 或 base64',
  'must be an HTTP or HTTPS URL with no user, space, query or fragment':
    '必须是 HTTP 或 HTTPS 地址，且不含用户名、空格、查询参数或片段',
  "is the application's own public key: give Alipay's (支付宝公钥), which its console shows beside it":
    [
      "This is the application's own public key. Give Alipay's, which its console shows beside it.",
      '这是应用公钥。请填写支付宝控制台中与它并列显示的支付宝公钥。',
    ],

  'No module that is on has its provider.': '已启用的模块中没有它的支付渠道。',
  'Alipay is not configured.': '尚未设置支付宝。',
  'Alipay answered {}.': '支付宝返回 {0}。',
  'Alipay answered with HTTP {}.': '支付宝返回 HTTP {0}。',
  'Alipay answered {}. The trade was refunded whole elsewhere, so the buyer may have the money.':
    '支付宝返回 {0}。该交易已在别处全额退款，买家可能已收到款项。',
  'Alipay took the request, and moved no money.': '支付宝受理了请求，但没有资金变动。',
  'Alipay has not made this refund.': '支付宝尚未完成此退款。',
  "Alipay's reply could not be read.": '无法解析支付宝的响应。',
  'The reply is about another trade.': '响应对应的是另一笔交易。',
  "The reply does not have Alipay's signature: it says {}, so check appId, privateKey and gatewayUrl.":
    [
      "The reply does not have Alipay's signature. It says {0}, so check the app id, the private key and the gateway.",
      '响应没有支付宝的签名，其内容为 {0}。请检查应用 ID、应用私钥和网关地址。',
    ],
  "The reply does not have Alipay's signature: check alipayPublicKey and gatewayUrl.": [
    "The reply does not have Alipay's signature: check Alipay's public key and the gateway.",
    '响应没有支付宝的签名，请检查支付宝公钥和网关地址。',
  ],

  'App id': '应用 ID',
  'Seller id': '商户 ID',
  'Gateway url': ['Gateway', '网关地址'],
  Replaced: ['Keys replaced', '更换的密钥'],
  'Payment id': ['Payment', '支付'],

  'After how long an unacknowledged result or an owed refund is alerted, each time.':
    '支付结果未获业务方确认或退款未完成时，每隔多久告警一次。',
  'How often the provider is asked about an abandoned payment.':
    '每隔多久向支付渠道查询一次已放弃的支付。',
  'How long a call to a provider may take.': '调用支付渠道的超时时间。',
  'The longest pause between two tries of a refund. Pauses double from a second.':
    '退款两次尝试之间的最长间隔。间隔从 1 秒起逐次加倍。',
  'Offers the sandbox provider, whose page marks a payment as paid with no money.':
    '提供沙箱支付渠道，在其页面上不付钱即可完成支付。',
};
