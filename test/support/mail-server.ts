import { execFileSync } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { type ParsedMail, simpleParser } from 'mailparser';
import { SMTPServer, type SMTPServerOptions } from 'smtp-server';
import { listenOnLoopback } from './ports.ts';

export const LOGIN = { username: 'ballast-user', secret: 'hunter2 密码' };
export const ADDRESSES = {
  from: 'ballast@example.com',
  recipients: ['ops@example.com', 'desk@example.com'],
};

/** A key, with a self-signed certificate for `localhost`. */
export function makeCertificate() {
  const make = 'req -x509 -newkey ed25519 -nodes -keyout - -subj /CN=localhost'.split(' ');
  const pem = execFileSync('openssl', make, { stdio: 'pipe' }).toString();
  return { key: pem, cert: pem.slice(pem.indexOf('-----BEGIN CERTIFICATE')) };
}

/** As NODE_EXTRA_CA_CERTS would, until the result is called. */
export function trust({ cert }: { cert: string }) {
  const before = getCACertificates();
  setDefaultCACertificates([cert]);
  return () => setDefaultCACertificates(before);
}

/** What makes smtp-server reply with this code and text. */
export function reply(responseCode: number, text: string) {
  return Object.assign(new Error(text), { responseCode });
}

export interface Mail {
  from: string;
  to: string[];
  user: string | undefined;
  isSecure: boolean;
  raw: string;
  parsed: ParsedMail;
}

export interface MailServerOptions extends SMTPServerOptions {
  /** Runs once a message has come with its final dot. By default the server says that it took it. */
  afterDot?: (answer: (error?: Error) => void, hangUp: () => void) => void;
}

/** A real SMTP server that keeps every whole message. It offers TLS only if it is given a `cert`. */
export async function startMailServer({ afterDot, ...options }: MailServerOptions = {}) {
  const mails: Mail[] = [];
  const signIns: { isSecure: boolean }[] = [];
  const hangUp = () => {
    for (const connection of server.connections) connection.close();
  };
  const server: SMTPServer = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    disabledCommands: options.cert ? [] : ['STARTTLS'],
    onAuth({ username, password }, session, done) {
      signIns.push({ isSecure: session.secure });
      if (username === LOGIN.username && password === LOGIN.secret) done(null, { user: username });
      else done(reply(535, `5.7.8 No such user as ${username} with ${password}`));
    },
    onData(stream, { envelope, user, secure }, done) {
      const keep = async (bytes: Buffer) => {
        mails.push({
          from: envelope.mailFrom ? envelope.mailFrom.address : '',
          to: envelope.rcptTo.map(({ address }) => address),
          user: user || undefined,
          isSecure: secure,
          raw: bytes.toString('latin1'),
          parsed: await simpleParser(bytes),
        });
        if (afterDot) afterDot(done, hangUp);
        else done();
      };
      buffer(stream).then(keep, () => {});
    },
    ...options,
  });
  // Such as a client that distrusts the certificate.
  server.on('error', () => {});
  const port = await listenOnLoopback(server.server);
  return {
    url: `${options.secure ? 'smtps' : 'smtp'}://localhost:${port}`,
    port,
    mails,
    signIns,
    server,
    [Symbol.asyncDispose]: () => new Promise<void>((resolve) => server.close(resolve)),
  };
}
