import { XMLParser, XMLValidator } from 'fast-xml-parser';

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };
const REFERENCE = /&(lt|gt|amp|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});/g;
const LAST_CODE_POINT = 0x10ffff;

function decode(text: string): string {
  return text.replaceAll(REFERENCE, (whole, name: string) => {
    if (!name.startsWith('#')) return ENTITIES[name] ?? whole;
    const point = Number(`0${name.slice(1)}`);
    return point > 0 && point <= LAST_CODE_POINT ? String.fromCodePoint(point) : whole;
  });
}

const parser = new XMLParser({
  // An ICCID would lose its last digits as a number, and a code its zeros.
  parseTagValue: false,
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  removeNSPrefix: true,
  ignoreDeclaration: true,
  ignorePiTags: true,
  entityDecoder: {
    decode,
    // The parser calls this for each DOCTYPE. Its entities could make a small reply huge.
    addInputEntities() {
      throw new Error('A DOCTYPE is not accepted.');
    },
    setExternalEntities() {},
    setXmlVersion() {},
    reset() {},
  },
});

/** Undefined for a body that is not well-formed XML, has a DOCTYPE, or is an HTML page. */
export function parseXml(body: string): unknown {
  const text = body.trim();
  // The parser alone would also read a document that was cut short.
  if (XMLValidator.validate(text) !== true) return undefined;
  try {
    const document: object = parser.parse(text);
    return Object.keys(document).some((root) => /^html$/i.test(root)) ? undefined : document;
  } catch {
    return undefined;
  }
}
