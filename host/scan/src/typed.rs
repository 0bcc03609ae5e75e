//! Masking what the user typed, before it is stored.

use assay_collect::Source;
use assay_engine::Input;

use crate::{CollectOptions, ScanError, Scanner};

impl Scanner {
    /// The words of a command line, without the secrets that the packs find in them and without the `given` values.
    /// Nothing is read, started or reached.
    pub fn mask_words(&self, words: &[String], given: &[String]) -> Result<Vec<String>, ScanError> {
        let env = given.iter().map(|value| (String::new(), value.clone())).collect();
        let options = CollectOptions { env, ..CollectOptions::default() };
        // Packs know a launch's secrets by the flag before them, and one word may hold a whole command.
        let inner = words.iter().filter(|word| word.contains(' ')).filter_map(|word| shlex::split(word));
        let lines: Vec<Vec<String>> = [words.to_vec()].into_iter().chain(inner).collect();
        let (mut subjects, mut secrets) = (Vec::new(), Vec::new());
        for line in lines {
            secrets.extend(line.iter().flat_map(|word| assay_collect::unread(&Source::parse(word), &options).secrets));
            // The first word of a launch is taken for a program, which these words need not start with.
            let launch = Source::Command(["server".to_owned()].into_iter().chain(line).collect());
            let groups = assay_collect::places(&[launch]).into_iter().flat_map(|it| assay_collect::read(&it, &options));
            subjects.extend(groups.flatten().flat_map(|member| member.collected.subjects));
        }
        let outgoing: Vec<&str> = words.iter().map(String::as_str).collect();
        let input =
            Input { servers: &[String::new()], subjects: &subjects.into(), secrets: &secrets, outgoing: &outgoing };
        let mask = self.rules()?.ruleset.run(input).mask;
        Ok(words.iter().map(|word| mask.apply(word).into_owned()).collect())
    }
}
