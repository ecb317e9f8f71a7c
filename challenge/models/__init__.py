"""The app's tables. They store and constrain; the rules are in `policy`, and the changes in `services`."""

from challenge.models.agreements import Agreement, AgreementVersion, Attestation, Signature
from challenge.models.announcements import Announcement
from challenge.models.attachments import Attachment, AttachmentCheck
from challenge.models.audit import AuditEntry
from challenge.models.challenges import Challenge
from challenge.models.dataset_jobs import DatasetJob
from challenge.models.datasets import Dataset, DatasetVersion, Document, DocumentSet
from challenge.models.files import StoredFile
from challenge.models.inquiries import Inquiry
from challenge.models.jobs import Heartbeat, Job
from challenge.models.mail import Mail
from challenge.models.pages import Page, PageImage
from challenge.models.questions import Question, RegistrationQuestion
from challenge.models.rankings import RankedTask, Ranking
from challenge.models.releases import Download, Package, Release
from challenge.models.resources import Resource
from challenge.models.roles import Role
from challenge.models.tasks import Extension, Task
from challenge.models.teams import Invitation, Membership, Team
from challenge.models.timeline import Milestone
from challenge.models.users import ApiToken, User

__all__ = [
    "Agreement",
    "AgreementVersion",
    "Announcement",
    "ApiToken",
    "Attachment",
    "AttachmentCheck",
    "Attestation",
    "AuditEntry",
    "Challenge",
    "Dataset",
    "DatasetJob",
    "DatasetVersion",
    "Document",
    "DocumentSet",
    "Download",
    "Extension",
    "Heartbeat",
    "Inquiry",
    "Invitation",
    "Job",
    "Mail",
    "Membership",
    "Milestone",
    "Package",
    "Page",
    "PageImage",
    "Question",
    "RankedTask",
    "Ranking",
    "RegistrationQuestion",
    "Release",
    "Resource",
    "Role",
    "Signature",
    "StoredFile",
    "Task",
    "Team",
    "User",
]  # fmt: skip
