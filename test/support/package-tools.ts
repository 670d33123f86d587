// For each package in the manual's table, a tool that does real work with it, and its result.
// `url` is a service that answers each request with its method, address and body.
const tool = (imports, body, expected) => ({
  source: `${imports}
export type Request = { url: string };
export async function run({ url }: Request) { ${body} }`,
  expected,
});

const fetching = (imports, body, expected) =>
  tool(`${imports}\nexport const permissions = { net: ["HOST"] };`, body, expected);

const PDF = `const pdf = await PDFDocument.create();
  pdf.addPage().drawText("Invoice 7");
  const bytes = await pdf.save();`;

const SQL = `const db = new (await initSqlJs()).Database();
  return db.exec("select 6 * 7")[0]?.values.flat().map(Number);`;

export const PACKAGE_TOOLS = {
  "@octokit/rest": fetching(
    'import { Octokit } from "@octokit/rest";',
    'return (await new Octokit({ baseUrl: url }).issues.create({ owner: "a", repo: "b", title: "c" })).data as unknown;',
    { method: "POST", url: "/repos/a/b/issues", body: '{"title":"c"}' },
  ),
  axios: fetching(
    'import axios from "axios";',
    "return (await axios.post<unknown>(url, { a: 1 }, { params: { b: 2 } })).data;",
    { method: "POST", url: "/?b=2", body: '{"a":1}' },
  ),
  cheerio: tool(
    'import * as cheerio from "cheerio";',
    'const $ = cheerio.load("<ul><li>a &amp; b<li>c</ul>"); return $("li").map((_, li) => $(li).text()).get();',
    ["a & b", "c"],
  ),
  "csv-parse": tool(
    'import { parse } from "csv-parse/sync";',
    `return parse<Record<string, string>>('a,b\\n1,"é,2"', { columns: true });`,
    [{ a: "1", b: "é,2" }],
  ),
  "date-fns": tool(
    'import { addBusinessDays, format } from "date-fns";',
    'return format(addBusinessDays(new Date(2024, 0, 5), 1), "EEEE d MMMM");',
    "Monday 8 January",
  ),
  exceljs: tool(
    'import ExcelJS from "exceljs";',
    `const book = new ExcelJS.Workbook();
    book.addWorksheet("a").addRow(["é", 2]);
    const read = await new ExcelJS.Workbook().xlsx.load(await book.xlsx.writeBuffer());
    return ["A1", "B1"].map((cell) => read.getWorksheet("a")?.getCell(cell).text ?? "");`,
    ["é", "2"],
  ),
  "fast-xml-parser": tool(
    'import { XMLParser } from "fast-xml-parser";',
    'return new XMLParser().parse("<a><b>1</b><b>x</b></a>") as unknown;',
    { a: { b: [1, "x"] } },
  ),
  fflate: tool(
    'import { gunzipSync, gzipSync, strFromU8, strToU8 } from "fflate";',
    'return strFromU8(gunzipSync(gzipSync(strToU8("é"))));',
    "é",
  ),
  handlebars: tool(
    'import Handlebars from "handlebars";',
    'return Handlebars.compile("{{#each all}}{{this}};{{/each}}")({ all: ["<", 2] });',
    "&lt;;2;",
  ),
  "ical.js": tool(
    'import ICAL from "ical.js";',
    `const rule = ICAL.Recur.fromString("FREQ=WEEKLY;BYDAY=FR");
    return String(rule.iterator(ICAL.Time.fromDateString("2024-01-01")).next());`,
    "2024-01-05",
  ),
  "iconv-lite": tool(
    'import iconv from "iconv-lite";',
    'const bytes = iconv.encode("日本", "shift_jis"); return [bytes.length, iconv.decode(bytes, "shift_jis")];',
    [4, "日本"],
  ),
  jose: tool(
    'import { jwtVerify, SignJWT } from "jose";',
    `const key = new Uint8Array(32).fill(7);
    const token = await new SignJWT({ sub: "a" }).setProtectedHeader({ alg: "HS256" }).sign(key);
    return (await jwtVerify(token, key)).payload.sub;`,
    "a",
  ),
  "js-yaml": tool('import { load } from "js-yaml";', 'return load("a: [1, b]");', { a: [1, "b"] }),
  jsonata: tool(
    'import jsonata from "jsonata";',
    'return Number(await jsonata("$sum(a.b)").evaluate({ a: [{ b: 1 }, { b: 2 }] }));',
    3,
  ),
  jszip: tool(
    'import JSZip from "jszip";',
    `const bytes = await new JSZip().file("a.txt", "é").generateAsync({ type: "uint8array", compression: "DEFLATE" });
    return (await JSZip.loadAsync(bytes)).file("a.txt")?.async("string");`,
    "é",
  ),
  ky: fetching('import ky from "ky";', "return ky.put(url, { json: [1] }).json();", {
    method: "PUT",
    url: "/",
    body: "[1]",
  }),
  "libphonenumber-js": tool(
    'import parse from "libphonenumber-js";',
    'return parse("020 7946 0018", "GB")?.formatInternational();',
    "+44 20 7946 0018",
  ),
  "lodash-es": tool(
    'import { groupBy } from "lodash-es";',
    "return groupBy([1.2, 1.7, 2], Math.floor);",
    { 1: [1.2, 1.7], 2: [2] },
  ),
  luxon: tool(
    'import { DateTime } from "luxon";',
    'return DateTime.fromISO("2024-07-01T12:00Z").setZone("Asia/Tokyo").toISO();',
    "2024-07-01T21:00:00.000+09:00",
  ),
  marked: tool(
    'import { marked } from "marked";',
    'return marked.parse("# a *b*");',
    "<h1>a <em>b</em></h1>\n",
  ),
  mathjs: tool(
    'import { evaluate } from "mathjs";',
    'return String(evaluate("2 inch to cm"));',
    "5.08 cm",
  ),
  "pdf-lib": tool(
    'import { PDFDocument } from "pdf-lib";',
    `${PDF} return (await PDFDocument.load(bytes)).getPageCount();`,
    1,
  ),
  qrcode: tool(
    'import QRCode from "qrcode";',
    'return (await QRCode.toDataURL("a")).slice(0, 50);',
    // The signature of a PNG, and its width of 116.
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAHQA",
  ),
  "sql.js": tool('import initSqlJs from "sql.js/dist/sql-asm.js";', SQL, [42]),
  stripe: fetching(
    'import Stripe from "stripe";',
    `const { hostname: host, port } = new URL(url);
    return (await new Stripe("a", { host, port, protocol: "http" }).customers.create({ name: "b c" })) as unknown;`,
    { method: "POST", url: "/v1/customers", body: "name=b%20c" },
  ),
  turndown: tool(
    'import Turndown from "turndown";',
    'return new Turndown().turndown("<p>a <b>b</b></p>");',
    "a **b**",
  ),
  unpdf: tool(
    'import { PDFDocument } from "pdf-lib"; import { extractText } from "unpdf";',
    `${PDF} return (await extractText(bytes)).text;`,
    ["Invoice 7"],
  ),
  uuid: tool(
    'import { v4, v5, validate } from "uuid";',
    'return [validate(v4()), v5("www.example.com", v5.DNS)];',
    [true, "2ed6657d-e927-568b-95e1-2665a8aea6a2"],
  ),
  xlsx: tool(
    'import * as XLSX from "xlsx";',
    `const book = XLSX.utils.book_new();
    XLSX.utils.book_append_sheet(book, XLSX.utils.json_to_sheet([{ a: "é" }]), "s");
    const { s = {} } = XLSX.read(XLSX.write(book, { type: "array", bookType: "xlsx" })).Sheets;
    return XLSX.utils.sheet_to_json(s);`,
    [{ a: "é" }],
  ),
  zod: tool(
    'import { z } from "zod";',
    'return z.object({ a: z.email() }).safeParse({ a: "b" }).error?.issues.map(({ code }) => code);',
    ["invalid_format"],
  ),
};

export const SQL_IN_WASM = tool('import initSqlJs from "sql.js";', SQL).source;
