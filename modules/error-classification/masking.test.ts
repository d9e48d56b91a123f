import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { oneLine } from '../../server/index.ts';
import { maskMessage } from './masking.ts';

const RUNS = { seed: 2031, numRuns: 200 };
const digits = (length: number) => fc.stringMatching(new RegExp(`^[0-9]{${length}}$`));

describe('maskMessage', () => {
  it.each([
    ['login failed: password=hunter2&user=bob', 'login failed: password=***&user=bob'],
    ['{"accessToken": "a b\\"c","code":7}', '{"accessToken": "***","code":7}'],
    ['{\\"token\\":\\"abc\\"}', '{\\"token\\":\\"***\\"}'],
    ["app_key = 'k 1' is wrong", "app_key = '***' is wrong"],
    ['<password>hunter2</password>', '<password>***</password>'],
    ['Authorization: Basic Ym9iOng= refused', 'Authorization: *** refused'],
    ['Bearer abc.DEF-1 has expired', 'Bearer *** has expired'],
    ['密码：Abc@123错误', '密码：***错误'],
    ['密钥为ａｂｃ１，请检查', '密钥为***，请检查'],
    ['https://bob:hunter2@example.com/a', 'https://bob:***@example.com/a'],
    ['bad eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln', 'bad ***'],
    ['digest d41d8cd98f00b204e9800998ecf8427e differs', 'digest *** differs'],
    ['got aZLLrriXgn05YbwaGR7knYsLeJADjr9NwLaNNKpxh4g=', 'got ***'],
    ['号码13812345678已停机', '号码***已停机'],
    ['号码１３８１２３４５６７８', '号码***'],
    ['138-1234-5678, 8613812345678, +86 138 1234 5678', '***, ***, ***'],
    ['msisdn 1440123456789 or 861064812345678', 'msisdn *** or ***'],
    ['call +1 (415) 555-0100 or +447700900123.', 'call *** or ***.'],
    [' two\r\nlines\0\ud800 ', 'two lines \ufffd'],
  ])('turns %j into %j', (text, masked) => {
    expect(maskMessage(text)).toBe(masked);
  });

  it.each([
    '密码错误',
    '密码：错误',
    'Token鉴权不通过',
    'the token has expired, and the password is wrong',
    'bearer setup failed; design: bypass=on',
    '卡89860012345678901234不存在',
    '898600A13812345678B9 and iccid_8986001234567890123F',
    '89860012345678901234/89860012345678901235',
    'SUBSCRIBER_NOT_FOUND_IN_THIS_GROUP at /api/v2/query/sim-card-status',
    'IllegalSubscriberStateException 12007 at 2031-05-01T08:30:00+08:00',
  ])('leaves %j as it is', (text) => {
    expect(maskMessage(text)).toBe(text);
  });

  it('masks given secrets, also inside each other and as a URL or JSON would echo them', () => {
    const secrets = ['', 'open', 'open "sesame"'];
    const text = 'open "sesame" | open%20%22sesame%22 | open \\"sesame\\"';
    expect(maskMessage(text, secrets)).toBe('*** | *** | ***');
  });

  it('shows no part of a secret or a number at which a long text is cut', () => {
    expect(maskMessage(`${'错'.repeat(496)}hunter2`, ['hunter2'])).toMatch(/错\*{3}$/);
    expect(maskMessage(`pwd=${'x'.repeat(3987)}，13812345678`)).toBe('pwd=***，');
  });

  it('masks any mobile number, and no ICCID', async () => {
    await fc.assert(
      fc.property(fc.integer({ min: 13, max: 19 }), digits(9), digits(16), (start, rest, card) => {
        expect(maskMessage(`8986${card} ${start}${rest}`)).toBe(`8986${card} ***`);
      }),
      RUNS,
    );
  });

  it('masks any 32-byte key in hex or Base64', async () => {
    const keys = fc.noBias(fc.uint8Array({ minLength: 32, maxLength: 32 }));
    await fc.assert(
      fc.property(keys, fc.constantFrom('hex', 'base64', 'base64url'), (key, encoding) => {
        expect(maskMessage(`got ${Buffer.from(key).toString(encoding)}.`)).toBe('got ***.');
      }),
      RUNS,
    );
  });

  it('makes any text one storable line of at most 500 characters', async () => {
    const unit = fc.nat(0xffff).map((code) => String.fromCharCode(code));
    const texts = fc.string({ unit, maxLength: 700, size: 'max' });
    await fc.assert(
      fc.property(texts, fc.string({ unit }), (text, secret) => {
        expect(oneLine(500).safeParse(maskMessage(text, [secret]) || '-').success).toBe(true);
      }),
      { ...RUNS, numRuns: 50 },
    );
  });

  it.each(['1', '+1', 'a', 'token="', 'pwd ', 'eyJ-', '://a:', '\\"'])(
    'gets through a megabyte of %j',
    (piece) => {
      expect(maskMessage(piece.repeat(2 ** 20 / piece.length), ['ab']).length).toBeLessThan(501);
    },
  );
});
