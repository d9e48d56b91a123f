import type { Catalog } from 'ballast/console';

export const EMAIL_MESSAGES: Catalog = {
  'must be left out: it is only for EMAIL': [
    'must be left out: it is only for e-mail',
    '仅适用于电子邮件渠道，请勿填写',
  ],
  'must be left out for this kind': '不适用于此类型，请勿填写',
  'must be smtps://host:465, or smtp://host:587 for STARTTLS':
    '必须是 smtps://主机:465，或使用 STARTTLS 的 smtp://主机:587',
  'must have no user or password in it: give them as `username` and `secret`': [
    'must have no user or password in it: they have fields of their own',
    '不能包含用户名或密码，请填在各自的栏中',
  ],
  'must end after its host and port': '主机和端口之后不能有其他内容',
  'must begin with smtps:// on port 465': '端口为 465 时必须以 smtps:// 开头',
  'must be one e-mail address in ASCII, such as ops@example.com':
    '必须是一个由 ASCII 字符组成的邮件地址，例如 ops@example.com',
  'must be one e-mail address in ASCII, alone or as Name <ballast@example.com>':
    '必须是一个由 ASCII 字符组成的邮件地址，可写成“名称 <ballast@example.com>”',
  'must list 1 to {} e-mail addresses': '必须包含 1 到 {0} 个邮件地址',
  'must be given with a user name, as its password': [
    'must be given with a user name',
    '填写用户名时必须填写',
  ],
  'must be given with a password': '填写密码时必须填写',

  'The address is private, and is not in BALLAST_OUTBOUND_ALLOW.':
    '该地址是内网地址，且不在 BALLAST_OUTBOUND_ALLOW 中。',
  'The receiver took too long, before anything was handed over.': '接收方响应超时，消息尚未交付。',
  'The connection broke before anything was handed over.': '连接中断，消息尚未交付。',
  'The TLS handshake failed, or the certificate is not trusted ({}).':
    'TLS 握手失败，或证书不受信任（{0}）。',
  'The mail server does not begin with TLS on this port. Try smtp:// in place of smtps://.':
    '邮件服务器在此端口不直接使用 TLS，请尝试将 smtps:// 改为 smtp://。',
  'The mail server offers no STARTTLS, which is needed outside BALLAST_OUTBOUND_ALLOW (SMTP {}).':
    '邮件服务器不支持 STARTTLS，而 BALLAST_OUTBOUND_ALLOW 之外的地址必须加密（SMTP {0}）。',
  'The mail server offers no sign-in here. Check the port, or remove the user name.':
    '邮件服务器在此端口不提供登录。请检查端口，或删除用户名。',
  'The mail server asks for a sign-in (SMTP {}).': '邮件服务器要求登录（SMTP {0}）。',
  'The mail server refused the user name or password (SMTP {}).':
    '邮件服务器拒绝了用户名或密码（SMTP {0}）。',
  'The mail server refused the sender (SMTP {}).': '邮件服务器拒绝了发件人（SMTP {0}）。',
  'The mail server refused every recipient (SMTP {}).': '邮件服务器拒绝了所有收件人（SMTP {0}）。',
  'The mail server refused {} of {} recipients, and took it for the others (SMTP {}).':
    '邮件服务器拒绝了 {1} 个收件人中的 {0} 个，其余已接收（SMTP {2}）。',
  'The mail server refused this client (SMTP {}).': '邮件服务器拒绝了此客户端（SMTP {0}）。',
  'The mail server refused this message (SMTP {}).': '邮件服务器拒绝了这封邮件（SMTP {0}）。',
  'The mail server cannot take the message now (SMTP {}).':
    '邮件服务器暂时无法接收邮件（SMTP {0}）。',
  'The mail server asked for a pause (SMTP {}).': '邮件服务器要求暂缓发送（SMTP {0}）。',
  'The reply does not show whether the message was taken.': '无法从响应判断消息是否已被接收。',
  'The reply was not one of SMTP. Check the host and port.':
    '响应不符合 SMTP 协议，请检查主机和端口。',

  Sender: '发件人',
  Recipients: '收件人',
};
