from loanlab.web.admin.report import admin_report as admin_report
