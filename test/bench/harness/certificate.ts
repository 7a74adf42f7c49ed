import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Certificate {
  file: string;
  keyFile: string;
}

let made: Certificate | undefined;

/** A self-signed certificate for 127.0.0.1, deleted when this process ends. It needs `openssl`. */
export function loopbackCertificate(): Certificate {
  if (made) return made;
  const directory = mkdtempSync(join(tmpdir(), "routecord-bench-"));
  process.on("exit", () => rmSync(directory, { recursive: true }));
  const [file, keyFile] = [join(directory, "cert.pem"), join(directory, "key.pem")];
  const args = [
    "req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1".split(" "),
    ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"],
    ["-out", file, "-keyout", keyFile],
  ];
  execFileSync("openssl", args.flat(), { stdio: "pipe" });
  return (made = { file, keyFile });
}
