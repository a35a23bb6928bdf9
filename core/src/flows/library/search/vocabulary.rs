//! English words for what is done on web sites, and for what it is done to. `_` joins a phrase.

use std::collections::HashMap;

use once_cell::sync::Lazy;

use crate::model::text::meaning::stem;

pub(super) const STOP_WORDS: &str = "a about after again ahead all also am an and another any are as at be because been \
    before being but by called can cant could current currently did different do does each existing for from go going \
    had has have he help her here his i id im in into is it its ive just kindly latest let lets like many me most much \
    my named need needs next now of off on one or our out over please recent s she should so some still than that the \
    their them then there these they this those through to today todays tomorrow under up us via want wants was we \
    were will with would you your";

pub(super) const QUESTION_WORDS: &str = "what whats which who whos when where wheres how hows whether";

/// These make a question only as the first word.
pub(super) const QUESTION_VERBS: &str = "is are was were has have does did";

/// Verbs that say little if a more telling word follows: "mark as paid", "issue a refund", "get it approved".
pub(super) const LIGHT_VERBS: &str = "mark make get give put put_in place issue process perform set flag take file raise submit run log record start";

pub(super) const ADD: &str = "add";
pub(super) const CHANGE: &str = "change";
pub(super) const SEND: &str = "send";
pub(super) const GENERAL_ACTIONS: &str = "add change send request";
pub(super) const READING_ACTIONS: &str = "read export";
/// A flow that does one of these is found only by an intent that says so.
pub(super) const GRAVE_ACTIONS: &str = "delete cancel disable reject refund approve close logout unsubscribe";

/// Each may be a change, and is never the other.
pub(super) const OPPOSITES: (&str, &str) = ("increase", "decrease");
/// What is cancelled is often spoken of as deleted.
pub(super) const NEIGHBOURS: (&str, &str) = ("delete", "cancel");

/// The first of a line stands for the line. A word may be in several.
const ACTIONS: &[&str] = &[
    "add create creation new a_new fresh register make insert set_up setup enter log open raise file draft generate onboard post \
     write leave submit put put_in place record start issue sign_up signup provision prepare save lodge claim",
    "delete deletion remove removal erase drop destroy purge wipe get_rid take_down discard trash revoke",
    "increase raise bump upgrade promote",
    "decrease lower reduce downgrade demote",
    "change edit update set modify rename adjust correct fix replace revise alter amend switch swap upgrade downgrade \
     increase decrease lower reduce raise bump promote demote mark flag process",
    "read get find search look look_up lookup show list view check see fetch retrieve display pull pull_up bring_up \
     tell locate count browse track review open inspect verify",
    "export download save pull get grab fetch dump extract",
    "import upload attach",
    "approve approval accept authorise authorize sign_off okay grant green_light",
    "reject decline deny refuse turn_down",
    "cancel cancellation call_off void terminate stop end withdraw scrap abort discontinue",
    "close resolve solve finish complete done wrap_up",
    "reopen",
    "disable deactivate suspend block lock ban turn_off shut_off revoke invalidate offboard",
    "enable activate reactivate unblock unlock restore turn_on",
    "send sent email mail forward resend message",
    "reply respond answer response write_back get_back",
    "pay paid payment settle",
    "refund reimburse money_back repay",
    "assign assignee assignment reassign hand_over hand_off hand allocate route delegate give transfer",
    "move reschedule postpone shift push advance transfer progress drag",
    "book schedule reserve arrange set_up plan organise organize",
    "order buy purchase checkout check_out",
    "request ask apply put_in submit book",
    "login log_in sign_in signin logon",
    "logout log_out sign_out signout",
    "subscribe",
    "unsubscribe",
    "archive",
    "publish",
    "reset forgot",
    "invite invitation",
    "merge combine consolidate dedupe deduplicate",
    "ship dispatch fulfil fulfill",
];

const THINGS: &[&str] = &[
    "user account member",
    "member teammate colleague coworker",
    "customer client buyer shopper",
    "employee staff worker hire staffer",
    "invoice bill",
    "ticket case issue support_request",
    "product item article listing sku",
    "order purchase",
    "meeting appointment event call",
    "email mail",
    "phone telephone mobile",
    "photo picture image avatar",
    "price pricing cost",
    "stock inventory unit",
    "discount coupon promo voucher promotion",
    "leave vacation holiday time_off pto day_off days_off",
    "lead prospect",
    "deal opportunity",
    "subscription plan membership",
    "comment note",
    "file document attachment",
    "role permission access_level admin administrator",
    "expense reimbursement",
    "payslip pay_stub paystub salary_slip wage_slip",
    "key token",
    "log trail history",
    "overdue unpaid late past_due outstanding",
    "csv spreadsheet",
    "cart basket",
    "company organisation organization",
    "shipping delivery shipment tracking package parcel",
    "task todo",
    "contact",
    "password",
];

/// By stem: the lines that hold the word.
pub(super) type Lines = HashMap<String, Vec<&'static str>>;

pub(super) static ACTION_LINES: Lazy<Lines> = Lazy::new(|| by_stem(ACTIONS));
pub(super) static THING_LINES: Lazy<Lines> = Lazy::new(|| by_stem(THINGS));

fn by_stem(lines: &[&'static str]) -> Lines {
    let mut index = Lines::new();
    for line in lines {
        line.split(' ').for_each(|word| index.entry(stem(word)).or_default().push(line));
    }
    index
}
