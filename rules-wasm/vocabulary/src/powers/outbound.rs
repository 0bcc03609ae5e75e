//! A way out: sending, posting or publishing what the caller wrote.

use assay_sdk::prelude::*;

use super::{Power, purpose};

power_words! {
    SEND = "send, sends, post, posts, publish, publishes, forward, forwards, reply, replies, share, shares, upload,
        uploads, broadcast, broadcasts, envia, enviar, publica, publicar, 发送, 发布, 上传, 转发, 回复";
    CARRIER = "email, emails, e-mail, mail, message, messages, sms, text message, dm, tweet, tweets, post, comment,
        reply, notification, webhook, channel, chat, recipient, recipients, url, endpoint, http, external, remote,
        article, status update, publicly, correo, mensaje, 邮件, 消息, 短信, 评论";
    CREATE = "create, creates, add, adds, write, writes, submit, submits, make, makes, perform, performs, crea, crear,
        创建";
    /// Is seen by others as soon as it is made.
    PUBLISHED = "issue, pull request, merge request, gist, tweet, a post, new post, blog post, issue comment, paste,
        post request, http request";
    SENDS = "http post, sendmail, send email, send mail, send message, send sms, post message, post tweet";
    /// Moves something that is already there.
    FILING = "add issue, add an issue, add an existing, adds an issue, sub issue, remove";
    /// Stays on the machine, or goes only to a model.
    INWARD = "draft, drafts, model, llm, assistant, keystroke*, keys, terminal, process, template, reaction,
        post install, prompt, from url, ai";
}

pub fn find<'a>(tool: &'a Subject) -> Option<Power<'a>> {
    let sent = purpose::action_on(tool, &SEND, &CARRIER, 5).or_else(|| purpose::action(tool, &SENDS));
    let words = sent.or_else(|| purpose::action_on(tool, &CREATE, &PUBLISHED, 3))?;
    let confidence = if sent.is_some() { Confidence::High } else { Confidence::Medium };
    let is_inward = words.to(words.after(4)).has(&INWARD) || words.has(&FILING);
    (!is_inward && purpose::may_take_text(tool)).then(|| Power::stated(words, confidence))
}
