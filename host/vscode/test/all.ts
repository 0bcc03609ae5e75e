import "./binary.test";
import "./history.test";
import "./manifest.test";
import "./rows.test";
import "./scanner.test";
import "./text.test";
