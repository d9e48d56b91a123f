import { getOperationAST, parse } from 'graphql';
import { expect, it } from 'vitest';
import { isMutation } from './documents.ts';

it.each([
  'mutation{a}',
  '# query {\n mutation M { a }',
  'fragment F on Mutation { a(b: "{", c: """ \\""" { " """, d: "\\\\") } mutation { ...F }',
  '# mutation\n{ mutation: a { b } mutation }',
  'query mutation($mutation: In = { a: 1 }) @mutation { a(b: "} mutation", c: """\n} mutation""") }',
  'fragment mutation on Query { a } { ...mutation }',
])('tells the type of %j as the parser does', (text) => {
  expect(isMutation(text)).toBe(String(getOperationAST(parse(text))?.operation) === 'mutation');
});
