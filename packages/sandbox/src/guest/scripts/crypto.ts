import { Crypto, crypto } from "../web/crypto/crypto.js";
import { CryptoKey, secretKey } from "../web/crypto/key.js";
import { SubtleCrypto } from "../web/crypto/subtle.js";
import { library } from "../web/runtime.js";

export default library({ crypto, Crypto, CryptoKey, SubtleCrypto, secretKey });
