//! English words for what is done on web sites, and for what it is done to. A phrase is written as one word.

use std::collections::HashMap;

use once_cell::sync::Lazy;

use crate::model::meaning::stem;

pub(super) const STOP_WORDS: &str = "a about after again ahead all also am an and any are as at be because been before \
    being but by can could did do does each existing for from go going had has have he help her here his i id im in \
    into is it its ive just kindly let lets like me my need needs now of off on one or our out over please s she should \
    so some than that the their them then there these they this those time to under up us via want wants was we were will \
    with would you your";

pub(super) const QUESTION_WORDS: &str = "what whats which who whos when where wheres how hows whether";

/// Verbs that say little if a more telling word follows: "mark as paid", "issue a refund", "get it approved".
pub(super) const LIGHT_VERBS: &str =
    "mark make get give put place issue process perform set flag take file raise submit run";

pub(super) const ADD: &str = "add";
pub(super) const CHANGE: &str = "change";
pub(super) const READ: &str = "read";

/// The first of a line stands for the line. A word may be in several.
pub(super) const ACTIONS: [&str; 32] = [
    "add create creation new register make insert setup enter log open raise file draft generate onboard post write \
     leave submit put place record start issue signup",
    "delete deletion remove removal erase drop destroy purge wipe getrid takedown discard trash",
    "change edit update set modify rename adjust correct fix replace revise alter amend switch",
    "read get find search look lookup show list view check see fetch retrieve display pull pullup tell locate count \
     browse track",
    "export download save pull generate",
    "import upload attach load",
    "approve approval accept authorise authorize signoff okay grant",
    "reject decline deny refuse turndown",
    "cancel cancellation calloff void terminate stop end withdraw",
    "close resolve solve finish complete done wrapup",
    "reopen",
    "disable deactivate suspend block lock ban turnoff revoke",
    "enable activate reactivate unblock unlock restore turnon",
    "send sent email mail forward resend message",
    "reply respond answer response",
    "pay paid settle",
    "refund reimburse moneyback repay",
    "assign reassign handover hand allocate route delegate give transfer",
    "move reschedule postpone shift push advance transfer",
    "book schedule reserve arrange setup plan",
    "order buy purchase checkout",
    "request ask apply",
    "login signin logon",
    "logout signout",
    "subscribe",
    "unsubscribe",
    "archive",
    "publish",
    "reset",
    "invite",
    "merge combine",
    "ship dispatch fulfil fulfill",
];

pub(super) const THINGS: [&str; 26] = [
    "user account member",
    "customer client buyer shopper",
    "employee staff worker hire staffer",
    "invoice bill",
    "ticket case issue",
    "product item article listing sku",
    "order purchase",
    "meeting appointment event call",
    "email mail emailaddress",
    "phone telephone mobile phonenumber",
    "photo picture image avatar",
    "price pricing cost",
    "stock inventory",
    "discount coupon promo voucher promotion",
    "leave vacation holiday timeoff pto daysoff",
    "lead prospect",
    "deal opportunity",
    "subscription plan membership",
    "comment note",
    "file document attachment",
    "role permission",
    "expense reimbursement",
    "cart basket",
    "company organisation organization",
    "shipping delivery",
    "task todo",
];

/// By stem: the lines that hold the word.
pub(super) type Lines = HashMap<String, Vec<&'static str>>;

pub(super) static ACTION_LINES: Lazy<Lines> = Lazy::new(|| by_stem(&ACTIONS));
pub(super) static THING_LINES: Lazy<Lines> = Lazy::new(|| by_stem(&THINGS));

fn by_stem(lines: &[&'static str]) -> Lines {
    let mut index = Lines::new();
    for line in lines {
        line.split(' ').for_each(|word| index.entry(stem(word)).or_default().push(line));
    }
    index
}
